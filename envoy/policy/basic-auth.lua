local cache = require("cache")
local subrequest = require("subrequest")
local text = require("text")

local REMEMBERED_SECONDS = 300

local function hashOf(passwords, user)
  local _, colon = ("\n" .. passwords):find("\n" .. user .. ":", 1, true)
  return colon and passwords:match("^[^\n]*", colon)
end

local function statusOf(request, settings, hash)
  local authorization = request:headers():get("authorization")
  local key = "basic\n" .. hash .. "\n" .. authorization
  if cache.get(key) then return 204 end
  local status = subrequest.ask(request, settings.cluster, {
    [":method"] = "GET",
    [":path"] = "/verify",
    [":authority"] = "localhost",
    ["x-hash"] = request:base64Escape(hash),
    authorization = authorization,
  })
  if status == 204 then cache.put(key, true, REMEMBERED_SECONDS, 0) end
  return status
end

--- Returns a refusal, or nothing if the password fits.
return function(request, settings)
  local user = text.valueOf(request, { fact = "user" })
  local hash = user ~= "" and hashOf(settings.passwords, user)
  if user ~= "" then request:streamInfo():dynamicMetadata():set("portico", "user", text.forLog(user)) end
  local status = hash and statusOf(request, settings, hash) or 401
  if status == 204 then return nil end
  if status ~= 401 then return { status = 503 } end
  return { status = 401, challenges = { 'Basic realm="' .. settings.realm .. '"' } }
end
