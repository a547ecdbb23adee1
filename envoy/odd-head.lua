-- Treats an unusual method or Referer as nginx does; see filters/odd-requests.ts.

--- A backend may take `post` for POST, which a snippet's test of the method would not.
local function refusalOf(method, routesTrace)
  if method == "CONNECT" or (method == "TRACE" and not routesTrace) then return "405" end
  if not method:find("^[A-Z_-]+$") then return "400" end
end

function envoy_on_request(request)
  local headers = request:headers()
  local status = refusalOf(headers:get(":method"), request:filterContext():get("routesTrace"))
  if status then return request:respond({ [":status"] = status }, "") end
  -- Envoy removes one that is no URL, or has a fragment or a user name.
  local referer = headers:get("x-portico-sent-referer")
  if referer and not headers:get("referer") then
    headers:add("referer", referer)
    request:clearRouteCache()
  end
end
