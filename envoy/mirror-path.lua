-- Runs on the way to a mirror, since a route can give the copy another header but not another path.

function envoy_on_request(request)
  local headers = request:headers()
  local uri = headers:get("x-portico-mirror")
  if not uri then return end
  headers:remove("x-portico-mirror")
  headers:replace(":path", uri)
  -- Envoy has added its own address.
  local clients = (headers:get("x-forwarded-for") or ""):match("^(.*),")
  headers:remove("x-forwarded-for")
  if clients then headers:add("x-forwarded-for", clients) end
end
