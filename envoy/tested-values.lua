-- Puts into headers what a host's routes test, and has the route chosen again; see filters/tested-values.ts.

local text = require("text")

local function v4Digits(address)
  local bytes = { address:match("^(%d%d?%d?)%.(%d%d?%d?)%.(%d%d?%d?)%.(%d%d?%d?)$") }
  for index, byte in ipairs(bytes) do
    if tonumber(byte) > 255 then return nil end
    bytes[index] = string.format("%02x", byte)
  end
  return #bytes == 4 and table.concat(bytes) or nil
end

local function groupDigits(groups)
  return ((":" .. groups):gsub(":(%x*)", function(group) return group ~= "" and ("000" .. group):sub(-4) or "" end))
end

--- As `addressDigits` in src/model/text.ts.
local function addressDigits(address)
  if #address > 45 then return "" end
  local v4 = v4Digits((address:gsub("^::ffff:", "")))
  if v4 then return "v4:" .. v4 end
  if not address:find("^[%x:]+$") or address:find("%x%x%x%x%x") then return "" end
  local before, after = address:match("^(.-)::(.*)$")
  local head, tail = groupDigits(before or address), groupDigits(after or "")
  local digits = head .. ("0"):rep(before and 32 - #head - #tail or 0) .. tail
  return #digits == 32 and "v6:" .. digits:lower() or ""
end

--- As `encodePath` in src/model/text.ts, for all but the path itself.
local function encodedLikePath(request, parts)
  local pieces = {}
  for index, part in ipairs(parts) do
    local piece = text.fill(request, { part })
    pieces[index] = type(part) ~= "string" and part.fact == "path" and piece or text.forPath(piece)
  end
  return table.concat(pieces)
end

function envoy_on_request(request)
  local headers = request:headers()
  for _, value in ipairs(request:filterContext():get("values") or {}) do
    local filled = (value.holdsPath and encodedLikePath or text.fill)(request, value.text)
    headers:replace(value.header, value.isAddress and addressDigits(filled) or filled)
  end
  -- It comes last, so that the routes refuse the request after an error.
  headers:replace("x-portico-tested", "1")
  request:clearRouteCache()
end
