-- Finds the client in a header that proxies set, where Envoy cannot; see src/envoy/http/client-address.ts.

local addresses = require("addresses")

local function findClient(request)
  local headers, settings = request:headers(), request:filterContext()
  local peer = settings:get("afterProxyHeader") and headers:get("x-portico-peer")
    or request:streamInfo():downstreamDirectRemoteAddress()
  local list = headers:get(settings:get("header")) or ""
  local hops = addresses.hops(addresses.parse(peer), list, settings:get("proxies"), settings:get("maxHops"))
  addresses.nameClient(request, hops[#hops])
  if settings:get("reroutes") then request:clearRouteCache() end
end

function envoy_on_request(request)
  -- The backend's own request for another path has been through this already.
  if request:headers():get("x-portico-restart") then return end
  if not pcall(findClient, request) then request:respond({ [":status"] = "500" }, "") end
end
