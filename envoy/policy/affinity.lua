-- The affinity cookie is `KEY|TAG`. The key is random, or a pod's address in hex; the tag names the side of a canary.

local text = require("text")

local M = {}

-- Each worker thread of each proxy must draw different keys.
math.randomseed(os.time() + os.clock() * 1e6 + tonumber(tostring({}):match("0x%x+")))

local function randomKey()
  return string.format("%08x%08x", math.random(0, 2 ^ 31 - 1), math.random(0, 2 ^ 31 - 1))
end

local function toHex(value)
  return (value:gsub(".", function(byte) return string.format("%02x", byte:byte()) end))
end

local function podIn(key)
  local address = key:gsub("%x%x", function(digits) return string.char(tonumber(digits, 16)) end)
  local ip = address:match("^([%d.]+):%d+$") or address:match("^%[([%x:]+)%]:%d+$")
  return ip and address
end

--- The browsers that drop a cookie with SameSite=None, or take it for Strict.
local function mishandlesSameSiteNone(agent)
  local chrome = tonumber(agent:match("Chrom[^ /]+/(%d+)"))
  if chrome then return chrome >= 40 and chrome <= 69 end
  return agent:find("CPU iP%a+ OS 12_") or agent:find("CPU OS 12_") or agent:find("Mac OS X 10_14.*Version/.*Safari")
end

local function attributesFor(request, settings)
  local attributes = settings.attributes
  if settings.spareOldBrowsers and mishandlesSameSiteNone(request:headers():get("user-agent") or "") then
    attributes = attributes:gsub("; SameSite=None", "")
  end
  if settings.expiresSeconds then
    attributes = os.date("!Expires=%a, %d-%b-%y %H:%M:%S GMT; ", os.time() + settings.expiresSeconds) .. attributes
  end
  if settings.secure or request:streamInfo():downstreamSslConnection() then
    attributes = attributes:gsub("HttpOnly$", "Secure; HttpOnly")
  end
  return attributes
end

function M.hashBy(request, key)
  request:streamInfo():filterState():set("portico.hash", "envoy.hashable_string", key)
end

local MAX_GROUPS, PRIME, MULTIPLIER = 256, 2 ^ 31 - 1, 1583458

--- A jump consistent hash: the key seeds a rising series of group numbers, and belongs to the highest that exists.
--- That spreads keys evenly over any number of groups, and a new group takes only its own share from the others.
function M.groupBy(request, key)
  local seed = 1
  for at = 1, #key do seed = (seed + key:byte(at)) * MULTIPLIER % PRIME end
  local highestFirst, group = {}, 0
  while group < MAX_GROUPS do
    table.insert(highestFirst, 1, { group = group })
    seed = (seed * MULTIPLIER + 1) % PRIME
    group = math.max(group + 1, math.floor((group + 1) * PRIME / (seed + 1)))
  end
  request:streamInfo():dynamicMetadata():set("envoy.lb", "fallback_list", highestFirst)
end

--- Steers the request, and returns what `issue` needs.
function M.follow(request, settings)
  local sent = text.valueOf(request, { fact = "cookie", name = settings.cookie })
  local key = sent:match("^([%w.]+)|") or sent:match("^[%w.]+$")
  if settings.mode == "hash" then
    key = key or randomKey()
    M.hashBy(request, key)
  elseif key and podIn(key) then
    -- Envoy takes only an address that is among the backend's, and raises an error for one that is malformed.
    pcall(request.setUpstreamOverrideHost, request, podIn(key), false)
  end
  return { sent = sent, key = key, name = settings.cookie, attributes = attributesFor(request, settings) }
end

--- Sets the cookie, unless the client has it. The route tells which side and which pod answered.
function M.issue(response, settings, state)
  local headers = response:headers()
  local tag, pod = headers:get("x-portico-side"), headers:get("x-portico-pod")
  headers:remove("x-portico-side")
  headers:remove("x-portico-pod")
  if not (state and tag and pod) then return end
  local key = settings.mode == "pod" and toHex(pod) or state.key
  local value = key .. "|" .. tag
  local hasKey = state.sent:match("^[^|]*") == key
  if state.sent == value or (hasKey and not settings.tracksSide) then return end
  headers:add("set-cookie", state.name .. "=" .. value .. "; " .. state.attributes)
end

return M
