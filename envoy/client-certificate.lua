-- Spells the facts of a client's certificate as nginx and OpenSSL do, and leaves them in the stream's metadata.

--- The attributes that OpenSSL has a name for, and that Envoy's TLS library prints as `OID=#hex`.
local NAMES = {
  ["2.5.4.97"] = "organizationIdentifier",
  ["2.5.4.98"] = "c3",
  ["2.5.4.99"] = "n3",
  ["2.5.4.100"] = "dnsName",
  ["0.9.2342.19200300.100.1.44"] = "uid",
  ["1.3.6.1.4.1.311.60.2.1.1"] = "jurisdictionL",
  ["1.3.6.1.4.1.311.60.2.1.2"] = "jurisdictionST",
  ["1.3.6.1.4.1.311.60.2.1.3"] = "jurisdictionC",
  ["1.2.643.3.131.1.1"] = "INN",
  ["1.2.643.100.1"] = "OGRN",
  ["1.2.643.100.3"] = "SNILS",
  ["1.2.643.100.5"] = "OGRNIP",
  ["1.2.643.100.111"] = "subjectSignTool",
  ["1.2.643.100.112"] = "issuerSignTool",
  ["1.2.643.100.113"] = "classSignTool",
}

local UTF8_STRING = 12
--- By ASN.1 tag, the bytes of one character in the other types of string.
local WIDTHS = { [18] = 1, [19] = 1, [20] = 1, [22] = 1, [26] = 1, [28] = 4, [30] = 2 }

local function fromHex(digits)
  return string.char(tonumber(digits, 16))
end

local function inHex(format)
  return function(byte) return format:format(byte:byte()) end
end

local function toUtf8(character)
  local code = 0
  for at = 1, #character do code = code * 256 + character:byte(at) end
  if code < 0x80 then return string.char(code) end
  local tail, room = "", 0x40
  repeat
    tail = string.char(0x80 + code % 0x40) .. tail
    code, room = math.floor(code / 0x40), room / 2
  until code < room
  return string.char(0x100 - 2 * room + code) .. tail
end

--- The text of a DER string, or nothing for another type.
local function textOf(der)
  local tag, length = der:byte(1, 2)
  local content = der:sub(length > 0x80 and 3 + length - 0x80 or 3)
  if tag == UTF8_STRING then return content end
  return WIDTHS[tag] and content:gsub(("."):rep(WIDTHS[tag]), toUtf8)
end

local function escaped(value)
  value = value:gsub('[,+"\\<>;]', "\\%0"):gsub("[%c\128-\255]", inHex("\\%02X"))
  if #value > 1 then value = value:gsub(" $", "\\ ") end
  return (value:gsub("^[# ]", "\\%0"))
end

--- Each `type=value` of an RFC 2253 name, with the `,` or `+` that follows it.
local function attributesOf(name)
  local attributes, start, at = {}, 1, 1
  while start <= #name do
    at = name:find("[\\,+]", at) or #name + 1
    local found = name:sub(at, at)
    if found == "\\" then
      at = at + 2
    else
      table.insert(attributes, { text = name:sub(start, at - 1), separator = found })
      start, at = at + 1, at + 1
    end
  end
  return attributes
end

local function respelt(attribute)
  local oid, hex = attribute:match("^([%d.]+)=#(%x+)$")
  if not NAMES[oid] then return attribute end
  local value = textOf((hex:gsub("%x%x", fromHex)))
  return NAMES[oid] .. "=" .. (value and escaped(value) or "#" .. hex)
end

local function inLegacyForm(attribute)
  local plain = attribute:gsub("\\(.)(%x?)", function(first, second)
    return first:find("%x") and "\\x" .. first .. second or first .. second
  end)
  return (plain:gsub("[/+]", "\\%0"))
end

--- As RFC 2253 has it, and in the older form `/O=Shop/CN=ada`.
local function spellings(name)
  local attributes, modern, legacy = attributesOf(name), {}, {}
  for at, attribute in ipairs(attributes) do
    local text = respelt(attribute.text)
    modern[at] = text .. attribute.separator
    legacy[#attributes + 1 - at] = (attribute.separator == "+" and "+" or "/") .. inLegacyForm(text)
  end
  return table.concat(modern), table.concat(legacy)
end

local function dateOf(seconds)
  return os.date("!%b %e %H:%M:%S %Y GMT", seconds)
end

local function factsOf(tls)
  local serial = tls:serialNumberPeerCertificate():upper()
  local facts = {
    clientSerial = serial == "0" and "00" or serial,
    clientValidFrom = dateOf(tls:validFromPeerCertificate()),
    clientValidUntil = dateOf(tls:expirationPeerCertificate()),
  }
  facts.clientSubject, facts.clientLegacySubject = spellings(tls:subjectPeerCertificate())
  facts.clientIssuer, facts.clientLegacyIssuer = spellings(tls:issuerPeerCertificate())
  return facts
end

--- By the certificate's digest. The garbage collector empties it.
local known = setmetatable({}, { __mode = "v" })

function envoy_on_request(request)
  local tls, metadata = request:streamInfo():downstreamSslConnection(), request:streamInfo():dynamicMetadata()
  if not (tls and tls:peerCertificatePresented()) then
    metadata:set("portico", "clientVerdict", "NONE")
    return
  end
  local digest = tls:sha256PeerCertificateDigest()
  local facts = known[digest] or factsOf(tls)
  known[digest] = facts
  for fact, value in pairs(facts) do metadata:set("portico", fact, value) end
  local daysLeft = math.max(0, math.floor((tls:expirationPeerCertificate() - os.time()) / 86400))
  metadata:set("portico", "clientDaysLeft", tostring(daysLeft))
  metadata:set("portico", "clientVerdict", tls:peerCertificateValidated() and "SUCCESS" or "FAILED:certificate is not trusted")

  if facts.clientSubject ~= tls:subjectPeerCertificate() then
    request:headers():replace("x-portico-subject", facts.clientSubject)
    request:clearRouteCache()
  end
end
