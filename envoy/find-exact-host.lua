-- Looks the host up again under its plain name, and spells out what routes cannot match on by themselves.

local widerScope = require("wider-scope")

function envoy_on_request(request)
  local headers = request:headers()
  local authority = headers:get(":authority"):lower()
  -- As in the scope's key, the name ends at the first colon. What follows is the client's to choose.
  local host = (authority:match("^%[[%x:.]*%]") or authority:match("^[^:]*")):gsub("%.$", "")
  headers:replace("x-portico-host", host)
  -- For restart.lua.
  request:streamInfo():dynamicMetadata():set("portico", "authority", headers:get(":authority"))
  headers:replace("x-portico-query", (headers:get(":path") or ""):match("%?(.*)$") or "")
  local context = request:filterContext()
  local table = context:get("table")
  local scope = table .. host
  -- The first lookup may have had this very key.
  local hasMissed = headers:get("x-portico-scope"):match("^[^:]*") == scope and request:streamInfo():routeName() == ""
  if hasMissed and context:get("hasWildcards") then scope = widerScope(table, host) end
  headers:replace("x-portico-scope", scope)
  request:clearRouteCache()
end
