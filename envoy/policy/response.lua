-- All that a route asks of Lua once there is a response, be it the backend's or the proxy's own.

local affinity = require("affinity")
local changes = require("changes")
local has = require("has")
local rewrites = require("rewrites")

--- The route has worked out these headers' values, and holds them under other names.
local function release(headers, edits, isSuccess)
  for index, edit in ipairs(edits or {}) do
    local value = headers:get("x-portico-held-" .. index)
    headers:remove("x-portico-held-" .. index)
    if isSuccess and edit.action == "set" then headers:remove(edit.name) end
    if isSuccess and value then headers:add(edit.name, value) end
  end
end

return function(response, settings, state)
  local headers = response:headers()
  local isSuccess = has(settings.successes, tonumber(headers:get(":status")))
  if state.location then rewrites.location(headers, settings.locationFrom, state.location) end
  if settings.cookieDomain or settings.cookiePath then
    rewrites.cookies(headers, settings.cookieDomain, settings.cookiePath)
  end
  if settings.changes then
    changes.references(headers, settings.changes, state.kept or {})
    changes.headers(headers, settings.changes, state.kept or {})
  end
  release(headers, settings.held, isSuccess)
  if isSuccess or settings.alwaysSetCookies then
    for _, cookie in ipairs(state.cookies or {}) do
      headers:add("set-cookie", cookie)
    end
  end
  -- An error page is about to replace this response, and must still say how to log in.
  local challenge = settings.keepsChallenge and headers:get("www-authenticate")
  if challenge then response:streamInfo():dynamicMetadata():set("portico", "challenge", challenge) end
  if settings.affinity then affinity.issue(response, settings.affinity, state.affinity) end
  if settings.changes and settings.changes.body then changes.body(response, settings.changes.body, state.kept or {}) end
end
