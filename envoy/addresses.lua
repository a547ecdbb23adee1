-- Reads IP addresses, and lists of them, as nginx does. An address is a list of 4 or 16 bytes.

local M = {}

local function parseV4(text)
  local bytes = { text:match("^(%d+)%.(%d+)%.(%d+)%.(%d+)$") }
  for index, digits in ipairs(bytes) do
    bytes[index] = tonumber(digits)
    if bytes[index] > 255 then return nil end
  end
  return bytes[1] and bytes
end

local function bytesOfGroups(text)
  local bytes = {}
  if text == "" then return bytes end
  for group in (text .. ":"):gmatch("([^:]*):") do
    if not group:find("^%x%x?%x?%x?$") then return nil end
    table.insert(bytes, math.floor(tonumber(group, 16) / 256))
    table.insert(bytes, tonumber(group, 16) % 256)
  end
  return bytes
end

local function parseV6(text)
  local lead, dotted = text:match("^(.*:)([^:]*%.[^:]*)$")
  local v4 = dotted and parseV4(dotted)
  if v4 then text = lead .. string.format("%02x%02x:%02x%02x", unpack(v4)) end
  local before, after = text:match("^(.-)::(.*)$")
  local head, tail = bytesOfGroups(before or text), bytesOfGroups(after or "")
  local missing = head and tail and 16 - #head - #tail
  if not missing or (before and missing < 2) or (not before and missing ~= 0) then return nil end
  for index = 1, missing + #tail do
    table.insert(head, tail[index - missing] or 0)
  end
  return head
end

local V4_IN_V6 = "0 0 0 0 0 0 0 0 0 0 255 255"
local MAX_LENGTH = 60

--- With or without a port. Returns nothing for any other text.
function M.parse(text)
  if #text > MAX_LENGTH then return nil end
  local ip = text:match("^%[(.*)%]:%d+$") or text:match("^%[(.*)%]$") or text:match("^([%d.]+):%d+$") or text
  local bytes = parseV4(ip) or parseV6(ip)
  if bytes and #bytes == 16 and table.concat(bytes, " ", 1, 12) == V4_IN_V6 then return { unpack(bytes, 13) } end
  return bytes
end

function M.format(bytes)
  if #bytes == 4 then return table.concat(bytes, ".") end
  local text = ":"
  for index = 1, 15, 2 do
    text = text .. string.format("%x:", bytes[index] * 256 + bytes[index + 1])
  end
  for zeros = 8, 2, -1 do
    local first, last = text:find(":" .. string.rep("0:", zeros), 1, true)
    if first then return text:sub(2, first - 1) .. "::" .. text:sub(last + 1, -2) end
  end
  return text:sub(2, -2)
end

--- `prefixes` are ranges in the form of src/envoy/http/client-address.ts.
function M.isAmong(prefixes, bytes)
  local digits = { #bytes, ":" }
  for _, byte in ipairs(bytes) do
    for place = 7, 0, -1 do
      table.insert(digits, math.floor(byte / 2 ^ place) % 2)
    end
  end
  local text = table.concat(digits)
  for _, prefix in ipairs(prefixes or {}) do
    if text:sub(1, #prefix) == prefix then return true end
  end
  return false
end

local MAX_HOPS = 64

--- The addresses that are believed, from `peer` to the client. The list is read from its end, up to the first address
--- that is no trusted proxy's, or the first entry that is no address.
function M.hops(peer, list, proxies, maxHops)
  local hops, entries = { peer }, {}
  for entry in list:gmatch("[^ ,]+") do
    table.insert(entries, entry)
  end
  while #entries > 0 and #hops <= (maxHops or MAX_HOPS) and M.isAmong(proxies, hops[#hops]) do
    local address = M.parse(table.remove(entries))
    if not address then break end
    table.insert(hops, address)
  end
  return hops
end

--- Makes this the client for guards, backends and the log.
function M.nameClient(request, bytes)
  local headers, client = request:headers(), M.format(bytes)
  if headers:get("x-forwarded-for") == headers:get("x-real-ip") then headers:replace("x-forwarded-for", client) end
  headers:replace("x-real-ip", client)
  request:streamInfo():dynamicMetadata():set("portico", "client", client)
end

return M
