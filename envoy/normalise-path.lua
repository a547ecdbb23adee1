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

local function normalise(request)
  local raw, query = request:headers():get(":path"):match("^([^?]*)(.*)$")
  request:headers():replace(":path", encode(resolve(decode(raw))) .. query)
  request:streamInfo():dynamicMetadata():set("portico", "raw", raw)
  request:clearRouteCache()
end

function envoy_on_request(request)
  if not pcall(normalise, request) then request:respond({ [":status"] = "400" }, "400 Bad Request\n") end
end
