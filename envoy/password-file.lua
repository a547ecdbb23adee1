-- Answers with the secret that the filter before it has put in a header; see src/envoy/password-files.ts.

--- For the script of Portico 0.1.0; see src/envoy/filters/basic-auth.ts. The request goes on to the sidecar.
local function verify(request, file)
  local headers = request:headers()
  local encoded = (headers:get("authorization") or ""):match("^[Bb][Aa][Ss][Ii][Cc] +(%S+)$")
  local user = encoded and (request:base64Decode(encoded) or ""):match("^([^:%c]+):")
  local _, colon = file:find("\n" .. (user or "") .. ":", 1, true)
  headers:remove("x-portico-passwords")
  if user and colon then return headers:replace("x-hash", request:base64Escape(file:match("^[^\n]*", colon + 1))) end
  request:respond({ [":status"] = "401" }, "")
end

function envoy_on_request(request)
  local file = request:headers():get("x-portico-passwords")
  if request:headers():get(":path") ~= "/verify" then return request:respond({ [":status"] = "200" }, file) end
  local challenge = 'Basic realm="' .. (request:headers():get("x-realm") or "") .. '"'
  request:streamInfo():dynamicMetadata():set("portico", "challenge", challenge)
  verify(request, request:base64Decode(file))
end

function envoy_on_response(response)
  local kept = response:streamInfo():dynamicMetadata():get("portico")
  if kept and kept.challenge then response:headers():replace("www-authenticate", kept.challenge) end
end
