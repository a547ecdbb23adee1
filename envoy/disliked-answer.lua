-- Runs before a second attempt, and ends the request if a pod has answered it; see filters/disliked-answers.ts.

function envoy_on_request(request)
  local headers, metadata = request:headers(), request:streamInfo():dynamicMetadata()
  local protocol, wireBytes, headerBytes = headers:get("x-portico-received"):match("^(%S*) (%d*) (%d*)$")
  -- HTTP/2 sends frames that are no answer. Over HTTP/1, headers that cannot be parsed are not counted as such.
  local received = tonumber(protocol == "HTTP/2" and headerBytes or wireBytes) or 0
  local kept = metadata:get("answers") or {}
  metadata:set("answers", "received", received)
  metadata:set("answers", "isAccepted", false)
  if kept.isAccepted or received <= (kept.received or 0) then return end
  metadata:set("failure", "cause", "upstream sent no valid response, so no other pod is tried")
  request:respond({ [":status"] = "502" }, "502 Bad Gateway")
end
