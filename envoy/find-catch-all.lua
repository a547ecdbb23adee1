function envoy_on_request(request)
  if request:streamInfo():routeName() ~= "" then return end
  request:headers():replace("x-portico-scope", request:filterContext():get("table") .. "_")
  request:clearRouteCache()
end
