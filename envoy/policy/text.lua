-- Fills in a text: a list of strings and variables. A variable names a header, or one of the facts below.

local M = {}

local function header(request, name)
  return request:headers():get(name) or ""
end

local function percentEncode(value, pattern)
  return (value:gsub(pattern, function(byte) return string.format("%%%02X", byte:byte()) end))
end

local function splitAddress(address)
  local ip, port = address:match("^%[?(.-)%]?:(%d+)$")
  return ip, port
end

local function query(request)
  return header(request, ":path"):match("%?(.*)$") or ""
end

local function tlsFact(method)
  return function(request)
    local tls = request:streamInfo():downstreamSslConnection()
    return tls and tls[method](tls)
  end
end

local function kept(request, key)
  local metadata = request:streamInfo():dynamicMetadata():get("portico")
  return metadata and metadata[key]
end

--- The value of the first pair of that name, in any case. The patterns are for what precedes a name, and follows it.
local function findPair(list, before, name, after, value)
  local _, last = list:lower():find(before .. name:lower():gsub("%p", "%%%0") .. after)
  return last and list:match(value, last + 1)
end

local facts = {
  clientCertificate = tlsFact("urlEncodedPemEncodedPeerCertificate"),
  tlsVersion = tlsFact("tlsVersion"),
  tlsCipher = tlsFact("ciphersuiteString"),
}

--- ../client-certificate.lua has left these.
for _, fact in ipairs({
  "clientSubject", "clientIssuer", "clientLegacySubject", "clientLegacyIssuer",
  "clientSerial", "clientValidFrom", "clientValidUntil", "clientDaysLeft",
}) do
  facts[fact] = function(request) return kept(request, fact) end
end

function facts.clientVerdict(request)
  return kept(request, "clientVerdict") or request:streamInfo():downstreamSslConnection() and "NONE"
end

--- nginx folds the header over several lines, which means the same as these spaces.
function facts.clientPem(request)
  local pem = (facts.clientCertificate(request) or ""):gsub("%%0A$", ""):gsub("%%0A", " ")
  return (pem:gsub("%%(%x%x)", function(digits) return string.char(tonumber(digits, 16)) end))
end

function facts.clientFingerprint(request) return header(request, "x-portico-fingerprint") end
function facts.clientAddress(request) return header(request, "x-real-ip") end
function facts.clientPort(request) return select(2, splitAddress(request:streamInfo():downstreamRemoteAddress())) end
function facts.serverAddress(request) return (splitAddress(request:streamInfo():downstreamLocalAddress())) end
function facts.serverPort(request) return select(2, splitAddress(request:streamInfo():downstreamLocalAddress())) end
function facts.serverName(request) return request:streamInfo():requestedServerName() end
function facts.protocol(request) return request:streamInfo():protocol() end
function facts.path(request) return header(request, ":path"):match("^[^?]*") end
function facts.query(request) return query(request) end
function facts.queryMark(request) return query(request) ~= "" and "?" or "" end
function facts.queryJoiner(request) return query(request) ~= "" and "&" or "" end
function facts.queryParameter(request, name) return findPair("&" .. query(request), "&", name, "=", "^[^&]*") end
function facts.trimmedUri(request) return (header(request, "x-portico-uri"):gsub("/$", "")) end
function facts.escapedUri(request) return percentEncode(header(request, "x-portico-uri"), "[^%w._~-]") end
function facts.unixTime(request) return string.format("%.3f", request:timestamp() / 1000) end
function facts.isoTime() return os.date("!%Y-%m-%dT%H:%M:%S+00:00") end
function facts.localTime() return os.date("!%d/%b/%Y:%H:%M:%S +0000") end
function facts.proxyName() return os.getenv("HOSTNAME") end

function facts.cookie(request, name)
  return findPair(";" .. header(request, "cookie"), "[;,] *", name, " *= *", "^[^;]*")
end

function facts.peerAddress(request)
  return request:headers():get("x-portico-peer") or facts.clientAddress(request)
end

function facts.publicHost(request)
  local authority = header(request, "x-forwarded-host")
  return authority:match("^%[.-%]") or authority:match("^[^:,]*")
end

function facts.user(request)
  local encoded = header(request, "authorization"):match("^[Bb][Aa][Ss][Ii][Cc] +(%S+)$")
  local credentials = encoded and request:base64Decode(encoded)
  return credentials and credentials:match("^([^:%c]+):")
end

--- A group of the route's regex, which filters/path-groups.ts has left. One that ends in `$` has taken the query too.
local function pathGroup(request, key)
  return (kept(request, key) or ""):match("^[^?]*")
end

--- To nginx, a dash and an underscore in a header's name are the same.
local function headerOfAnySpelling(request, variable)
  local headers, values = request:headers(), {}
  values[1] = headers:get(variable.header)
  for name, value in pairs(headers) do
    local isUnderscored = name ~= variable.underscored and name:gsub("_", "-") == variable.underscored
    if isUnderscored then table.insert(values, value) end
  end
  return table.concat(values, ", ")
end

local function plainValueOf(request, variable)
  if variable.underscored then return headerOfAnySpelling(request, variable) end
  if variable.pathGroup then return pathGroup(request, variable.pathGroup) end
  if variable.header then return header(request, variable.header) end
  local fact = facts[variable.fact]
  local value = fact and fact(request, variable.name)
  return value or ""
end

function M.valueOf(request, variable)
  local value = plainValueOf(request, variable)
  if variable.withoutFinalDot then value = value:gsub("%.$", "") end
  return variable.inQuery and percentEncode(value, "[&+;]") or value
end

--- Keeps a value from ending the request line that it becomes part of.
function M.forUri(value)
  return percentEncode(value, "[%c #\128-\255]")
end

function M.forPath(value)
  return percentEncode(value, '[%c "#%%<>?\\^`{|}\128-\255]')
end

--- For the access log, which cannot escape it.
function M.forLog(value)
  return percentEncode(value, '[%c "\\\128-\255]')
end

function M.fill(request, text)
  local parts = {}
  for index, part in ipairs(text) do
    parts[index] = type(part) == "string" and part or M.valueOf(request, part)
  end
  return table.concat(parts)
end

return M
