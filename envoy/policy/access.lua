-- Puts the checks of one route together. Addresses are checked by the filter before this one.

local basicAuth = require("basic-auth")
local externalAuth = require("external-auth")

local function isAddressAllowed(request)
  local verdict = request:streamInfo():dynamicMetadata():get("envoy.filters.http.rbac")
  return verdict ~= nil and verdict.shadow_engine_result == "allowed"
end

local function checkAll(request, access)
  local refusal = access.basic and basicAuth(request, access.basic)
  if refusal or not access.external then return refusal end
  return externalAuth(request, access.external)
end

local function checkAny(request, access)
  if isAddressAllowed(request) then return nil end
  local first = access.basic and basicAuth(request, access.basic)
  if not access.external or (access.basic and not first) then return first end
  local second, answer = externalAuth(request, access.external)
  -- A client that may still log in is asked to.
  if first and second and first.status == 401 and second.status < 500 then return first, answer end
  return second, answer
end

--- Returns a refusal or nothing, and the headers of the auth service's answer if it was asked.
return function(request, access)
  if access.anyOf then return checkAny(request, access) end
  return checkAll(request, access)
end
