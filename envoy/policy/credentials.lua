-- Takes out of a request what a backend is not to get, or a client is not to say.

local M = {}

--- Many backends read `X_User` and `X.User` as `X-User`.
local function dashed(name)
  return (name:gsub("[_.]", "-"))
end

function M.removeEverySpelling(headers, names)
  if not names then return end
  local isListed, found = {}, {}
  for _, name in ipairs(names) do isListed[dashed(name)] = true end
  for name in pairs(headers) do
    if isListed[dashed(name)] then table.insert(found, name) end
  end
  for _, name in ipairs(found) do headers:remove(name) end
end

--- All the Cookie headers as one.
function M.cookiesIn(headers)
  local lines = {}
  for index = 0, headers:getNumValues("cookie") - 1 do
    table.insert(lines, headers:getAtIndex("cookie", index))
  end
  return table.concat(lines, "; ")
end

--- Gives each cookie whole, and its name.
function M.eachCookie(headers)
  local nextCookie = M.cookiesIn(headers):gmatch("[^;%s][^;]*")
  return function()
    local cookie = nextCookie()
    return cookie, cookie and cookie:match("^[^=%s]*")
  end
end

function M.removeCookies(headers, isRemoved)
  local kept = {}
  for cookie, name in M.eachCookie(headers) do
    if not isRemoved(name) then table.insert(kept, cookie) end
  end
  headers:remove("cookie")
  if kept[1] then headers:add("cookie", table.concat(kept, "; ")) end
end

--- By `SESSION_COOKIE_PREFIX` in src/model/identity.ts.
function M.removeSession(headers)
  M.removeCookies(headers, function(name) return name:find("^portico%-oidc%-") end)
end

--- A request that is started again meets the guards again, so restart.lua puts these back.
function M.keepForRestart(request, name, value)
  local metadata = request:streamInfo():dynamicMetadata()
  local lines = request:base64Decode((metadata:get("portico") or {}).tested or "")
  -- The first is as the client sent it.
  if value == "" or ("\n" .. lines):find("\n" .. name .. " ", 1, true) then return end
  metadata:set("portico", "tested", request:base64Escape(lines .. "\n" .. name .. " " .. value))
end

return M
