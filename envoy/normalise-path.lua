-- Replaces an oddly spelt path with the one that routes match, and keeps the original for the backend.
-- `encodePath` in src/support/url-paths.ts encodes rules' paths in the same way.

local function decode(path)
  local decoded = path:gsub("%%(%x?%x?)", function(digits)
    assert(#digits == 2 and digits ~= "00")
    return string.char(tonumber(digits, 16))
  end)
  return decoded
end

local function resolve(path)
  local segments = {}
  local last
  for segment in path:gmatch("/([^/]*)") do
    last = segment
    if segment == ".." then
      assert(table.remove(segments))
    elseif segment ~= "." and segment ~= "" then
      table.insert(segments, segment)
    end
  end
  if last == "" or last == "." or last == ".." then table.insert(segments, "") end
  return "/" .. table.concat(segments, "/")
end

local function encode(path)
  local encoded = path:gsub('[%c "#%%<>?\\^`{|}\128-\255]', function(byte)
    return string.format("%%%02X", byte:byte())
  end)
  return encoded
end

--- Resolves only the dots, and leaves every other segment as it is spelt.
local function withoutDots(raw)
  local segments = {}
  local isDots
  for segment in raw:gmatch("/([^/]*)") do
    local plain = segment:gsub("%%2[eE]", ".")
    isDots = plain == "." or plain == ".."
    if plain == ".." then assert(table.remove(segments)) end
    if not isDots then table.insert(segments, segment) end
  end
  if isDots then table.insert(segments, "") end
  return "/" .. table.concat(segments, "/")
end

local function normalise(request)
  local raw, query = request:headers():get(":path"):match("^([^?]*)(.*)$")
  local resolvesDots = request:filterContext():get("resolvesDots")
  if resolvesDots then raw = withoutDots(raw) end
  local decoded = decode(raw)
  local hasDots = (decoded .. "/"):find("/%.%.?/")
  -- Backends disagree on whether an escaped slash ends a segment, and so on where these dots lead.
  assert(not (resolvesDots and hasDots))
  if not hasDots then request:headers():replace("x-portico-spelt-path", raw) end
  request:headers():replace(":path", encode(resolve(decoded)) .. query)
  request:streamInfo():dynamicMetadata():set("portico", "raw", raw)
  request:clearRouteCache()
end

function envoy_on_request(request)
  if not pcall(normalise, request) then request:respond({ [":status"] = "400" }, "400 Bad Request\n") end
end
