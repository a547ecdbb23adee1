-- Runs on a connection that was opened before the trusted proxies changed; see filters/proxy-trust.ts.
-- The connection is closed after this request, which is served unless a guard would rest on trust that is gone.

local addresses = require("addresses")

--- The addresses that today's settings believe, up to the client's.
local function believedHops(request, settings)
  local headers = request:headers()
  local direct = addresses.parse(request:streamInfo():downstreamDirectRemoteAddress())
  local peer = addresses.isAmong(settings:get("senders"), direct) and addresses.parse(headers:get("x-portico-peer"))
  local isSameList = headers:get("x-portico-trust"):match("^%S*") == settings:get("list")
  local list = isSameList and headers:get("x-original-forwarded-for") or ""
  return { direct, unpack(addresses.hops(peer or direct, list, settings:get("proxies"))) }
end

local function takeBackOrigin(headers)
  local scheme, port = (headers:get("x-portico-seen") or ""):match("^(%a+) (%d+)$")
  if not scheme then return end
  for _, name in ipairs({ "x-forwarded-scheme", "x-forwarded-proto", "x-scheme" }) do
    headers:replace(name, scheme)
  end
  headers:replace("x-forwarded-port", port)
  headers:replace("x-forwarded-host", headers:get(":authority"))
end

--- Puts the request's headers right, and tells whether it may go on.
local function review(request)
  local headers, settings = request:headers(), request:filterContext()
  local peer = addresses.parse(headers:get("x-portico-peer"))
  if not (settings:get("believesOrigin") and addresses.isAmong(settings:get("proxies"), peer)) then
    takeBackOrigin(headers)
  end
  local hops = believedHops(request, settings)
  for _, hop in ipairs(hops) do
    if addresses.format(hop) == headers:get("x-real-ip") then return true end
  end
  addresses.nameClient(request, hops[#hops])
  headers:replace("x-forwarded-for", headers:get("x-real-ip"))
  return not request:virtualHost():metadata():get("isGuarded")
end

function envoy_on_request(request)
  request:streamInfo():drainConnectionUponCompletion()
  local succeeded, mayGoOn = pcall(review, request)
  if not (succeeded and mayGoOn) then request:respond({ [":status"] = "421" }, "421 Misdirected Request\n") end
end
