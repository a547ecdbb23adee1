function envoy_on_request(request)
  if request:streamInfo():routeName() ~= "" then return end
  local headers = request:headers()
  local parent = headers:get("x-portico-host"):match("^[%w_-]+(%..+)$")
  if not parent then return end
  headers:replace("x-portico-scope", request:filterContext():get("table") .. "*" .. parent)
  request:clearRouteCache()
end
