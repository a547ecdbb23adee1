-- Runs on a request that is started again for another path of its host; see src/envoy/filters/restart.ts.

local function take(headers, name)
  local value = headers:get("x-portico-" .. name)
  headers:remove("x-portico-" .. name)
  return value
end

local function hostIn(authority)
  return (authority:lower():match("^[^:]*"):gsub("%.$", ""))
end

--- A host that was found at once has not kept the client's spelling, which X-Forwarded-Host may still have.
local function authorityOf(headers)
  local sent, name = take(headers, "sent-host"), take(headers, "route-host")
  if sent then return sent end
  local forwarded = headers:get("x-forwarded-host") or ""
  return hostIn(forwarded) == name and forwarded or name
end

local function encode(uri)
  return (uri:gsub('[%c "#<>\\^`{|}\128-\255]', function(byte) return string.format("%%%02X", byte:byte()) end))
end

--- A backend often builds the path from a client's input, which must not climb out of its folder.
local function isSafe(uri)
  local path = uri:match("^[^?]*"):gsub("%%2[Ee]", "."):gsub("%%2[Ff]", "/")
  return path:find("^/") and not (path .. "/"):find("/../", 1, true)
end

local function keepForResponse(request)
  local headers = request:headers()
  return {
    carried = request:base64Decode(take(headers, "carried") or ""),
    status = take(headers, "status"),
    isHead = headers:get("x-portico-method") == "HEAD",
  }
end

--- The copies of the client's headers are gone. These can be had from what the backend got.
local SENT_AS = { ["x-forwarded-for"] = "x-original-forwarded-for", proto = "x-forwarded-proto" }

local function restoreSent(request)
  local headers = request:headers()
  for copy, source in pairs(SENT_AS) do
    if headers:get(source) then headers:replace("x-portico-sent-" .. copy, headers:get(source)) end
  end
  -- tested-values.lua has kept those that the host's routes test.
  for name, space, value in request:base64Decode(take(headers, "kept") or ""):gmatch("(%S+)( ?)([^\n]*)") do
    if space == "" then headers:remove(name) else headers:replace(name, value) end
  end
end

--- A named location gets the request as it was, which Envoy has turned into a GET. Returns whether the body is whole.
local function restoreMessage(request)
  local bytes = request:headers():get("x-portico-body-bytes")
  local body = request:body()
  if tostring(body and body:length() or 0) ~= bytes then return false end
  local headers = request:headers()
  headers:replace(":method", headers:get("x-portico-method"))
  if body then headers:replace("content-length", bytes) end
  return true
end

--- Returns whether the request may go on.
local function prepare(request)
  local headers, metadata = request:headers(), request:streamInfo():dynamicMetadata()
  local kept, client, target = keepForResponse(request), take(headers, "client"), headers:get("x-portico-restart")
  metadata:set("portico", "restart", kept)
  metadata:set("portico", "client", client)
  headers:replace("x-real-ip", client)
  headers:replace(":authority", authorityOf(headers))
  headers:remove("x-envoy-spool-target")
  restoreSent(request)
  if kept.isHead then headers:replace(":method", "HEAD") end

  local firstUri = headers:get("x-portico-uri")
  local uri = target:find("^@") and (firstUri or "/") or encode(target)
  if not (target:find("^@") or isSafe(uri)) then return false end
  headers:replace(":path", uri)
  headers:replace("x-portico-uri", firstUri or uri)
  request:clearRouteCache()
  return true
end

local function isLocationOfHost(name, headers)
  for known in (headers:get("x-portico-locations") or ""):gmatch("%S+") do
    if known == name then return true end
  end
  return false
end

function envoy_on_request(request)
  local target = request:headers():get("x-portico-restart") or ""
  local isNamed = target:find("^@")
  if isNamed and not (isLocationOfHost(target, request:headers()) and restoreMessage(request)) then
    return request:respond({ [":status"] = "500" }, "")
  end
  local succeeded, mayGoOn = pcall(prepare, request)
  if not (succeeded and mayGoOn) then return request:respond({ [":status"] = succeeded and "404" or "500" }, "") end
  -- Envoy passes on whatever part of the body it had kept for retries.
  local body = not isNamed and request:body()
  if body then body:setBytes("") end
end

--- `lines` are headers of the first answer, as `NAME VALUE`. An error gets only its cookies.
local function carry(headers, lines, isError)
  local isReplaced = {}
  for name, value in lines:gmatch("(%S+) ([^\n]*)") do
    if name == "set-cookie" then
      headers:add(name, value)
    elseif not isError and not (name == "content-type" and headers:get(name)) then
      if not isReplaced[name] then headers:remove(name) end
      isReplaced[name] = true
      headers:add(name, value)
    end
  end
end

function envoy_on_response(response)
  local headers = response:headers()
  local kept = (response:streamInfo():dynamicMetadata():get("portico") or {}).restart or {}
  -- Envoy starts a request again only once.
  if headers:get("x-portico-restart") then
    headers:remove("x-portico-restart")
    headers:replace(":status", "500")
  end
  local status = tonumber(headers:get(":status"))
  carry(headers, kept.carried or "", status >= 400)
  if kept.status and status < 300 then headers:replace(":status", kept.status) end
  if not kept.isHead then return end
  -- Envoy takes the request for a GET, and would send its own pages whole.
  for chunk in response:bodyChunks() do
    chunk:setBytes("")
  end
end
