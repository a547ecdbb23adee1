-- Looks the host up again under its plain name, and spells out what routes cannot match on by themselves.

function envoy_on_request(request)
  local headers = request:headers()
  local host = headers:get(":authority"):lower():gsub(":%d*$", ""):gsub("%.$", "")
  headers:replace("x-portico-host", host)
  headers:replace("x-portico-query", (headers:get(":path") or ""):match("%?(.*)$") or "")
  headers:replace("x-portico-scope", host)
  request:clearRouteCache()
end
