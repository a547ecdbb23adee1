-- Answers with the secret that the filter before it has put in a header; see src/envoy/secrets/password-files.ts.

local function hashFor(request, file)
  local encoded = (request:headers():get("authorization") or ""):match("^[Bb][Aa][Ss][Ii][Cc] +(%S+)$")
  local user = encoded and (request:base64Decode(encoded) or ""):match("^([^:%c]+):")
  if not user then return nil end
  local _, colon = file:find("\n" .. user .. ":", 1, true)
  return colon and file:match("^[^\n]*", colon + 1)
end

--- For the script of Portico 0.1.0; see src/envoy/filters/basic-auth.ts. The request goes on to the sidecar.
local function verify(request, file)
  local headers = request:headers()
  local challenge = 'Basic realm="' .. (headers:get("x-realm") or "") .. '"'
  local hash = hashFor(request, file)
  if not hash then return request:respond({ [":status"] = "401", ["www-authenticate"] = challenge }, "") end
  headers:remove("x-portico-passwords")
  headers:replace("x-hash", request:base64Escape(hash))
  request:streamInfo():dynamicMetadata():set("portico", "challenge", challenge)
end

function envoy_on_request(request)
  local file = request:headers():get("x-portico-passwords")
  if request:headers():get(":path") == "/verify" then return verify(request, request:base64Decode(file)) end
  request:respond({ [":status"] = "200" }, file)
end

function envoy_on_response(response)
  local kept = response:streamInfo():dynamicMetadata():get("portico")
  if kept and kept.challenge then response:headers():replace("www-authenticate", kept.challenge) end
end
