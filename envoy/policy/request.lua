-- All that a route asks of Lua before the request goes on. `state` is kept for the response.

local access = require("access")
local affinity = require("affinity")
local identity = require("identity")
local removeByPrefix = require("remove-by-prefix")
local subrequest = require("subrequest")
local text = require("text")

--- Leaves values where the route's formats find them.
local function expose(request, variables, answer)
  for index, variable in ipairs(variables or {}) do
    local value
    if variable.fact == "authHeader" then
      value = table.concat(answer and answer[variable.name] or {}, ", ")
    else
      value = text.valueOf(request, variable)
    end
    if variable.inUri then value = text.forUri(value) end
    request:streamInfo():dynamicMetadata():set("portico", "v" .. index, value)
  end
end

local function steer(request, settings, state)
  if settings.affinity then state.affinity = affinity.follow(request, settings.affinity) end
  if settings.hash then
    local key = text.fill(request, settings.hash.key)
    affinity.hashBy(request, key .. " " .. math.random(settings.hash.spread or 1))
    if settings.hash.spread then affinity.groupBy(request, key) end
  end
end

--- nginx adds these after it has cleared the client's headers. Here they are there already.
local PROXYS_OWN = {}
for name in ([[
  te x-real-ip x-request-id x-scheme x-original-forwarded-for
  x-original-forwarded-host x-forwarded-for x-forwarded-host x-forwarded-port x-forwarded-proto x-forwarded-scheme
]]):gmatch("%S+") do
  PROXYS_OWN[name] = true
end

local function isProxysOwn(name)
  return PROXYS_OWN[name] or name:find("^x%-envoy%-")
end

--- Returns a refusal, or nothing if the request may go on.
return function(request, settings, state)
  for _, prefix in ipairs(settings.clear or {}) do removeByPrefix(request:headers(), prefix, isProxysOwn) end
  for index, variable in ipairs(settings.keep or {}) do
    state.kept = state.kept or {}
    state.kept[index] = text.valueOf(request, variable)
  end
  local refusal, admitted, answer
  if settings.identity then refusal, admitted = identity.admit(request, settings.identity) end
  if settings.access and not refusal then refusal, answer = access(request, settings.access) end
  if settings.identity then identity.withhold(request, settings.identity, admitted) end
  expose(request, settings.expose, answer)
  state.cookies = answer and answer["set-cookie"]
  if refusal then return refusal end

  steer(request, settings, state)
  if settings.location then state.location = text.fill(request, settings.location) end
  if settings.mirror then
    pcall(subrequest.tell, request, settings.mirror.cluster, subrequest.headersFor(request, settings.mirror))
  end
  if settings.dropQuery then request:headers():replace(":path", text.valueOf(request, { fact = "path" })) end
end
