-- Runs before each attempt to reach a pod, and lists the earlier attempts for the access log.

local DEFAULT_CONNECT_SECONDS = 5
local TIMER_SLACK_MS = 250

--- `ADDRESS MILLISECONDS RETRY CONNECT-TIMEOUT`; see filters/attempts.ts.
local function parse(attempt)
  local address, began, retry, connectSeconds = attempt:match("^(%S*) (%S*) (%S*) (%S*)$")
  return {
    address = address,
    began = tonumber(began) or 0,
    followsTimeout = retry == "true",
    connectMs = (tonumber(connectSeconds) or DEFAULT_CONNECT_SECONDS) * 1000,
  }
end

--- As in nginx, an attempt without an answer has 504 if it timed out, and otherwise 502.
local function statusOf(failed, following)
  -- Envoy does not say that connecting timed out, so that is told by how long the attempt took.
  local lateness = following.began - failed.began - failed.connectMs
  return (following.followsTimeout or math.abs(lateness) < TIMER_SLACK_MS) and "504" or "502"
end

local function listPrevious(metadata, attempt)
  local kept = metadata:get("attempts")
  if not kept then return end
  local failed = parse(kept.latest)
  local answer = (metadata:get("answers") or {}).status or ""
  local status = answer ~= "" and answer or statusOf(failed, parse(attempt))
  metadata:set("attempts", "addresses", (kept.addresses or "") .. failed.address .. ", ")
  metadata:set("attempts", "statuses", (kept.statuses or "") .. status .. ", ")
  metadata:set("answers", "status", "")
end

function envoy_on_request(request)
  local headers = request:headers()
  local attempt = headers:get("x-portico-attempt")
  headers:remove("x-portico-attempt")
  local metadata = request:streamInfo():dynamicMetadata()
  listPrevious(metadata, attempt)
  metadata:set("attempts", "latest", attempt)
end
