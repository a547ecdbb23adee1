-- Answers with the secret that the filter before it has put in a header; see src/envoy/password-files.ts.

function envoy_on_request(request)
  local file = request:headers():get("x-portico-passwords")
  request:respond({ [":status"] = "200" }, file)
end
