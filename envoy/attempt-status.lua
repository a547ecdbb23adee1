-- Follows attempts.lua on the routes where a pod's answer can lead to another attempt.

function envoy_on_response(response)
  response:streamInfo():dynamicMetadata():set("attempts", "answer", response:headers():get(":status"))
end
