-- Runs on the routes where a pod's answer can lead to another attempt, for attempts.lua and disliked-answer.lua.

function envoy_on_response(response)
  local metadata = response:streamInfo():dynamicMetadata()
  metadata:set("answers", "isAccepted", true)
  metadata:set("answers", "status", response:headers():get(":status"))
end
