-- Puts into headers what a host's routes test, and has the route chosen again; see filters/tested-values.ts.

local addresses = require("addresses")
local text = require("text")

local NO_ADDRESS = { 255, 255, 255, 255 }

--- Reads an address as `geo` does, which takes no port, brackets or list, but lets some numbers and colons be missing.
local function geoAddress(value)
  if value:find("[^%x:.]") then return nil end
  local dot = value:find(".", 1, true)
  if dot then
    if value:find(":", dot, true) then return nil end
    local lead = value:match("^.*:") or ""
    local numbers = { value:match("^(%d*)%.(%d*)%.(%d*)%.(%d*)$", #lead + 1) }
    for index, digits in ipairs(numbers) do numbers[index] = tonumber(digits) or 0 end
    if not numbers[1] then return nil end
    value = lead .. table.concat(numbers, ".")
  end
  if value:find("^:%x") then value = value:sub(2) end
  if value:find("::", 1, true) and value:find(":$") then value = value .. "0" end
  return addresses.parse(value)
end

--- As `addressDigits` in src/model/text.ts.
local function addressDigits(value)
  local bytes = geoAddress(value) or NO_ADDRESS
  return (#bytes == 4 and "v4:" or "v6:") .. string.format(("%02x"):rep(#bytes), unpack(bytes))
end

--- As `encodePath` in src/support/url-paths.ts, for all but the path itself.
local function encodedLikePath(request, parts)
  local pieces = {}
  for index, part in ipairs(parts) do
    local piece = text.fill(request, { part })
    pieces[index] = type(part) ~= "string" and part.fact == "path" and piece or text.forPath(piece)
  end
  return table.concat(pieces)
end

--- For restart.lua: a line `NAME VALUE` for each header, or just `NAME` if the client has not sent it.
local function keepHeaders(request, names)
  local lines = {}
  for index, name in ipairs(names) do
    local value = request:headers():get(name)
    lines[index] = value and name .. " " .. value or name
  end
  request:streamInfo():dynamicMetadata():set("portico", "tested", request:base64Escape(table.concat(lines, "\n")))
end

function envoy_on_request(request)
  local headers, keep = request:headers(), request:filterContext():get("keep")
  if keep then keepHeaders(request, keep) end
  for _, value in ipairs(request:filterContext():get("values") or {}) do
    local filled = (value.holdsPath and encodedLikePath or text.fill)(request, value.text)
    headers:replace(value.header, value.isAddress and addressDigits(filled) or filled)
  end
  -- It comes last, so that the routes refuse the request after an error.
  headers:replace("x-portico-tested", "1")
  request:clearRouteCache()
end
