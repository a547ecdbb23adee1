-- Runs just before Envoy's OAuth2 filter, and sees its answers; see src/envoy/filters/oidc.ts.

local credentials = require("credentials")

local function prepare(request)
  local headers, settings = request:headers(), request:filterContext()
  credentials.removeEverySpelling(headers, settings:get("cleared"))
  -- That filter decrypts the cookies in place, and would not know them a second time.
  credentials.keepForRestart(request, "cookie", credentials.cookiesIn(headers))
  local path, logout = headers:get(":path"):match("^[^?]*"), settings:get("localLogout")
  local origin = headers:get("x-forwarded-scheme") .. "://" .. headers:get("x-forwarded-host")
  local metadata = request:streamInfo():dynamicMetadata()
  if path == settings:get("callback") then metadata:set("sign-in", "origin", origin) end
  if logout and path == logout.path then metadata:set("sign-in", "location", logout.location or origin .. "/") end
end

function envoy_on_request(request)
  -- Envoy lets a request through after an error in a script.
  if not pcall(prepare, request) then request:respond({ [":status"] = "500" }, "") end
end

local function hostIn(url)
  return url:lower():match("^https?://([%w.-]+):?%d*/")
end

local function isWithinSession(location, origin, domain)
  if location:sub(1, #origin + 1):lower() == origin:lower() .. "/" then return true end
  local host = hostIn(location)
  if not host then return false end
  return host == hostIn(origin .. "/") or (domain and ("." .. host):sub(-#domain - 1) == "." .. domain)
end

--- Envoy's own words may quote the query, so the error log gets these.
local REFUSED = "the provider has refused a sign-in, or its cookies have not come back. They need HTTPS, and last 10 minutes"

function envoy_on_response(response)
  local metadata = response:streamInfo():dynamicMetadata()
  local noted = metadata:get("sign-in")
  if noted and response:headers():get(":status") == "401" then metadata:set("failure", "cause", REFUSED) end
  local location = noted and response:headers():get("location")
  if not location then return end
  if noted.location then return response:headers():replace("location", noted.location) end
  -- The way back comes from the `state` parameter, which Envoy does not sign.
  if not isWithinSession(location, noted.origin, response:filterContext():get("domain")) then
    response:headers():replace("location", "/")
  end
end
