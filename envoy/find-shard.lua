-- On a host with many paths, the route that was found only names the scope with the real one; see routes/shards.ts.

function envoy_on_request(request)
  local hash, index = request:streamInfo():routeName(), request:filterContext():get("index")
  request:headers():replace("x-portico-scope", "shard " .. hash .. " of " .. index)
  request:clearRouteCache()
end
