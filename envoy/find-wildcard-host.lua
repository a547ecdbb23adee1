local widerScope = require("wider-scope")

function envoy_on_request(request)
  if request:streamInfo():routeName() ~= "" then return end
  local headers = request:headers()
  local table, host = request:filterContext():get("table"), headers:get("x-portico-host")
  headers:replace("x-portico-scope", widerScope(table, host, headers:get("x-portico-scope")))
  request:clearRouteCache()
end
