-- On a host with many paths, the route that was found only names the scope with the real one; see routes/shards.ts.

function envoy_on_request(request)
  request:headers():replace("x-portico-scope", request:streamInfo():routeName())
  request:clearRouteCache()
end
