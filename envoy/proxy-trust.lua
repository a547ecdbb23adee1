-- Runs on a connection that was opened before the trusted proxies changed; see filters/proxy-trust.ts.
-- The connection is closed after this request, which is served unless a guard would rest on trust that is gone.

local MAX_HOPS = 20

local function binary(number, digits)
  local text = ""
  for place = digits - 1, 0, -1 do
    text = text .. math.floor(number / 2 ^ place) % 2
  end
  return text
end

local function groupsInBinary(text)
  return (text:gsub(":?(%x+)", function(group) return binary(tonumber(group, 16), 16) end))
end

--- An address in the form of the settings' prefixes.
local function inBinary(ip)
  if not ip:find(":") then return "4:" .. ip:gsub("%.?(%d+)", function(byte) return binary(tonumber(byte), 8) end) end
  local head, tail = ip:match("^(.*)::(.*)$")
  head, tail = groupsInBinary(head or ip), groupsInBinary(tail or "")
  return "16:" .. head .. string.rep("0", 128 - #head - #tail) .. tail
end

local function isAmong(prefixes, ip)
  local digits = inBinary(ip)
  for _, prefix in ipairs(prefixes or {}) do
    if digits:sub(1, #prefix) == prefix then return true end
  end
  return false
end

local function withoutPort(address)
  return address:match("^%[(.*)%]") or address:match("^([%d.]+):%d+$") or address
end

--- The addresses that today's settings believe, from the connection's own to the client's.
local function believedHops(request, settings)
  local headers = request:headers()
  local direct, peer = withoutPort(request:streamInfo():downstreamDirectRemoteAddress()), headers:get("x-portico-peer")
  local hops = { direct }
  if peer ~= direct then
    if not isAmong(settings:get("senders"), direct) then return hops end
    table.insert(hops, peer)
  end
  if headers:get("x-portico-trust"):match("^%S*") ~= settings:get("list") then return hops end
  local listed, proxies = {}, settings:get("proxies")
  for entry in (headers:get("x-original-forwarded-for") or ""):gmatch("[^%s,]+") do
    table.insert(listed, withoutPort(entry))
  end
  while #listed > 0 and #hops <= MAX_HOPS and isAmong(proxies, hops[#hops]) do
    table.insert(hops, table.remove(listed))
  end
  return hops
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
  if not (settings:get("believesOrigin") and isAmong(settings:get("proxies"), headers:get("x-portico-peer"))) then
    takeBackOrigin(headers)
  end
  local client = inBinary(withoutPort(request:streamInfo():downstreamRemoteAddress()))
  local hops = believedHops(request, settings)
  for _, hop in ipairs(hops) do
    if inBinary(hop) == client then return true end
  end
  request:streamInfo():dynamicMetadata():set("portico", "client", hops[#hops])
  headers:replace("x-real-ip", hops[#hops])
  headers:replace("x-forwarded-for", hops[#hops])
  return not request:virtualHost():metadata():get("isGuarded")
end

function envoy_on_request(request)
  request:streamInfo():drainConnectionUponCompletion()
  local succeeded, mayGoOn = pcall(review, request)
  if not (succeeded and mayGoOn) then request:respond({ [":status"] = "421" }, "421 Misdirected Request\n") end
end
