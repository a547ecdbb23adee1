-- Puts the checks of one route together. Addresses are checked by the filter before this one.

local basicAuth = require("basic-auth")
local externalAuth = require("external-auth")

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

--- Returns a refusal or nothing, and the headers of the auth service's answer if it was asked.
return function(request, access)
  -- Both `basic` and a stand-in are for the script of Portico 0.1.0; see filters/basic-auth.ts.
  local hasService = access.external and not access.external.isStandIn
  local checks = { basic = access.passwords or access.basic, external = hasService and access.external or nil }
  if access.anyOf then return checkAny(request, checks) end
  return checkAll(request, checks)
end
