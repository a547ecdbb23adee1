local newCache = require("cache")
local subrequest = require("subrequest")
local text = require("text")

local cache = newCache(4 * 1024 * 1024)

local function sizeOf(headers)
  local bytes = 0
  for name, values in pairs(headers) do
    bytes = bytes + #name + #table.concat(values)
  end
  return bytes
end

local function answerTo(request, settings)
  local key = settings.cache and text.fill(request, settings.cache.key)
  local known = key and cache.get(key)
  if known then return known.status, known.headers end

  local status, headers, description = subrequest.ask(request, settings.cluster, subrequest.headersFor(request, settings))
  -- An answer that sets a cookie is meant for one client.
  if key and not headers["set-cookie"] then
    local durations = settings.cache.secondsByStatus
    local seconds = durations[tostring(status)] or durations.any
    if seconds then cache.put(key, { status = status, headers = headers }, seconds, sizeOf(headers)) end
  end
  return status, headers, description
end

local function only(names, headers)
  local kept = {}
  for _, name in ipairs(names) do kept[name] = (headers or {})[name] end
  return kept
end

--- Returns a refusal or nothing, and the headers of the service's answer.
return function(request, settings)
  local status, all, description = answerTo(request, settings)
  local headers = settings.exposes and only(settings.exposes, all) or all
  if status >= 200 and status < 300 then return nil, headers end
  if status == 401 then return { status = 401, challenges = all["www-authenticate"] }, headers end
  if status == 403 then return { status = 403 }, headers end
  local cause = "auth request to " .. settings.address .. " failed: " .. (description or "a cached " .. status)
  return { status = 500, cause = cause }, headers
end
