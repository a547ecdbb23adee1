-- Puts the checks of one route together. Addresses are checked by the filter before this one.

local basicAuth = require("basic-auth")
local externalAuth = require("external-auth")
local text = require("text")

local function isAddressAllowed(request)
  local verdict = request:streamInfo():dynamicMetadata():get("envoy.filters.http.rbac")
  return verdict ~= nil and verdict.shadow_engine_result == "allowed"
end

local function checkAll(request, checks)
  local refusal = checks.basic and basicAuth(request, checks.basic)
  if refusal or not checks.external then return refusal end
  return externalAuth(request, checks.external)
end

local function checkAny(request, checks)
  if isAddressAllowed(request) then return nil end
  local first = checks.basic and basicAuth(request, checks.basic)
  if not checks.external or (checks.basic and not first) then return first end
  local second, answer = externalAuth(request, checks.external)
  -- A client that may still log in is asked to.
  if first and second and first.status == 401 and second.status < 500 then return first, answer end
  return second, answer
end

local function checkLogin(request, login)
  -- Both `basic` and a stand-in are for the script of Portico 0.1.0; see filters/basic-auth.ts.
  local hasService = login.external and not login.external.isStandIn
  local checks = { basic = login.passwords or login.basic, external = hasService and login.external or nil }
  local refusal, answer = (login.anyOf and checkAny or checkAll)(request, checks)
  if refusal and refusal.status == 401 and login.signIn then
    refusal = { status = 302, location = text.fill(request, login.signIn) }
  end
  return refusal, answer
end

--- Of a header that two services give, the earlier one's counts. The client gets the cookies of both.
local function merged(earlier, later)
  if not earlier or not later then return earlier or later end
  local headers, cookies = {}, {}
  for _, answer in ipairs({ later, earlier }) do
    for name, values in pairs(answer) do headers[name] = values end
    for _, cookie in ipairs(answer["set-cookie"] or {}) do table.insert(cookies, cookie) end
  end
  headers["set-cookie"] = cookies[1] and cookies
  return headers
end

--- Returns a refusal or nothing, and the headers of the auth services' answers if any was asked.
return function(request, access)
  local answers
  for _, login in ipairs(access.others or {}) do
    local refusal, answer = checkLogin(request, login)
    answers = merged(answers, answer)
    if refusal then return refusal, answers end
  end
  local refusal, answer = checkLogin(request, access)
  return refusal, merged(answers, answer)
end
