-- The password files that this thread has read; see src/envoy/secrets/password-files.ts.

local newCache = require("cache")

local REMEMBERED_SECONDS = 3600
local BYTES_PER_USER = 100

local files = newCache(16 * 1024 * 1024)

--- Returns the hashes by user, and their size in memory. It passes over the first line.
local function parse(file)
  local hashes, bytes = {}, #file
  for user, hash in file:gmatch("\n([^:\n]+):([^\n]*)") do
    hashes[user] = hashes[user] or hash
    bytes = bytes + BYTES_PER_USER
  end
  return hashes, bytes
end

--- Returns the hashes by user, or nothing if Envoy does not have the file.
local function fetch(request, cluster)
  local question = { [":method"] = "GET", [":path"] = "/", [":authority"] = "localhost" }
  local answer, body = request:httpCall(cluster, question, nil, 5000)
  if answer[":status"] ~= "200" then return nil end
  local file = request:base64Decode(body)
  local hashes, bytes = parse(file)
  -- The first line is the version, which for a moment may be another than the route's.
  files.put(cluster .. " " .. file:match("^[^\n]*"), hashes, REMEMBERED_SECONDS, bytes)
  return hashes
end

return function(request, settings)
  -- After a rollback to Portico 0.1.0, the route holds the file.
  if settings.passwords then return (parse("\n" .. settings.passwords)) end
  return files.get(settings.fileCluster .. " " .. settings.fileVersion) or fetch(request, settings.fileCluster)
end
