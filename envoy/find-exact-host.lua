-- Looks the host up again under its plain name, and spells out what routes cannot match on by themselves.

function envoy_on_request(request)
  local headers = request:headers()
  local authority = headers:get(":authority"):lower()
  -- As in the scope's key, the name ends at the first colon. What follows is the client's to choose.
  local host = (authority:match("^%[[%x:.]*%]") or authority:match("^[^:]*")):gsub("%.$", "")
  headers:replace("x-portico-host", host)
  -- For restart.lua.
  request:streamInfo():dynamicMetadata():set("portico", "authority", headers:get(":authority"))
  headers:replace("x-portico-query", (headers:get(":path") or ""):match("%?(.*)$") or "")
  headers:replace("x-portico-scope", request:filterContext():get("table") .. host)
  request:clearRouteCache()
end
