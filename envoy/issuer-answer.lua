-- Cuts off an issuer's answer, which then cannot be parsed. Envoy would hold many megabytes of it for each waiting
-- request, and parse them on a thread that serves other hosts too.

local MAX_BYTES = 256 * 1024

function envoy_on_response(response)
  local bytes = 0
  for chunk in response:bodyChunks() do
    bytes = bytes + chunk:length()
    if bytes > MAX_BYTES then chunk:setBytes("") end
  end
end
