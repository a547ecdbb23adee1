-- Runs for a peer that is no trusted proxy: what it said of scheme, port and host gives way to what was seen.

function envoy_on_request(request)
  local headers = request:headers()
  local scheme, port = headers:get("x-portico-seen"):match("^(%a+) (%d+)$")
  headers:replace("x-forwarded-scheme", scheme)
  headers:replace("x-forwarded-port", port)
  headers:replace("x-forwarded-host", headers:get(":authority"))
  request:clearRouteCache()
end
