function envoy_on_request(request)
  if request:streamInfo():routeName() ~= "" then return end
  request:headers():replace("x-portico-scope", "_")
  request:clearRouteCache()
end
