-- Does for a route what Envoy's own filters cannot. The route gives its settings as data; see filters/policy.ts.

local onRequest = require("request")
local onResponse = require("response")

local REASONS = {
  [302] = "Found",
  [401] = "Unauthorized",
  [403] = "Forbidden",
  [500] = "Internal Server Error",
  [503] = "Service Unavailable",
}

local function handle(request)
  local state = {}
  local refusal = onRequest(request, request:filterContext():get("request") or {}, state)
  if next(state) then request:streamInfo():dynamicMetadata():set("portico", "state", state) end
  return refusal
end

function envoy_on_request(request)
  -- Envoy lets a request through after an error in a script, so none may get out.
  local succeeded, refusal = pcall(handle, request)
  if not succeeded then
    request:logErr(tostring(refusal))
    refusal = { status = 500, cause = "a script failed" }
  end
  if not refusal then return end
  if refusal.cause then request:streamInfo():dynamicMetadata():set("failure", "cause", refusal.cause) end
  local headers = {
    [":status"] = tostring(refusal.status),
    ["www-authenticate"] = refusal.challenges,
    location = refusal.location,
  }
  request:respond(headers, refusal.status .. " " .. REASONS[refusal.status] .. "\n")
end

function envoy_on_response(response)
  local settings = response:filterContext():get("response")
  if not settings then return end
  local kept = response:streamInfo():dynamicMetadata():get("portico")
  onResponse(response, settings, kept and kept.state or {})
end
