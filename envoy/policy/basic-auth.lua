local newCache = require("cache")
local passwordsOf = require("passwords")
local subrequest = require("subrequest")
local text = require("text")

local REMEMBERED_SECONDS = 300

local admitted = newCache(2 * 1024 * 1024)

--- Returns the sidecar's status, and a description of it.
local function verify(request, settings, hash)
  local authorization = request:headers():get("authorization")
  local key = hash .. "\n" .. authorization
  if admitted.get(key) then return 204 end
  local status, _, description = subrequest.ask(request, settings.cluster, {
    [":method"] = "GET",
    [":path"] = "/verify",
    [":authority"] = "localhost",
    ["x-hash"] = request:base64Escape(hash),
    ["x-client"] = text.valueOf(request, { fact = "clientAddress" }),
    authorization = authorization,
  })
  if status == 204 then admitted.put(key, true, REMEMBERED_SECONDS, 0) end
  return status, description
end

--- Returns a refusal, or nothing if the password fits.
return function(request, settings)
  local challenge = { status = 401, challenges = { 'Basic realm="' .. settings.realm .. '"' } }
  local user = text.valueOf(request, { fact = "user" })
  if user == "" then return challenge end
  request:streamInfo():dynamicMetadata():set("portico", "user", text.forLog(user))
  -- The route keeps it from the backend, which may have the request started again.
  request:streamInfo():dynamicMetadata():set("portico", "authorization", request:headers():get("authorization"))
  local hashes = passwordsOf(request, settings)
  if not hashes then return { status = 503, cause = "the password file has not arrived" } end
  if not hashes[user] then return challenge end

  local status, description = verify(request, settings, hashes[user])
  if status == 204 then return nil end
  return status == 401 and challenge or { status = 503, cause = "the sidecar did not check a password: " .. description }
end
