-- The policy script as Portico 0.1.0 sent it. Connections that it opened keep it after an upgrade.
package.preload["access"] = function()
local basicAuth = require("basic-auth")
local externalAuth = require("external-auth")
local function isAddressAllowed(request)
local verdict = request:streamInfo():dynamicMetadata():get("envoy.filters.http.rbac")
return verdict ~= nil and verdict.shadow_engine_result == "allowed"
end
local function checkAll(request, access)
local refusal = access.basic and basicAuth(request, access.basic)
if refusal or not access.external then return refusal end
return externalAuth(request, access.external)
end
local function checkAny(request, access)
if isAddressAllowed(request) then return nil end
local first = access.basic and basicAuth(request, access.basic)
if not access.external or (access.basic and not first) then return first end
local second, answer = externalAuth(request, access.external)
if first and second and first.status == 401 and second.status < 500 then return first, answer end
return second, answer
end
return function(request, access)
if access.anyOf then return checkAny(request, access) end
return checkAll(request, access)
end
end
package.preload["affinity"] = function()
local text = require("text")
local M = {}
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
function M.follow(request, settings)
local sent = text.valueOf(request, { fact = "cookie", name = settings.cookie })
local key = sent:match("^([%w.]+)|") or sent:match("^[%w.]+$")
if settings.mode == "hash" then
key = key or randomKey()
M.hashBy(request, key)
elseif key and podIn(key) then
pcall(request.setUpstreamOverrideHost, request, podIn(key), false)
end
return { sent = sent, key = key, name = settings.cookie, attributes = attributesFor(request, settings) }
end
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
end
package.preload["basic-auth"] = function()
local cache = require("cache")
local subrequest = require("subrequest")
local text = require("text")
local REMEMBERED_SECONDS = 300
local function hashOf(passwords, user)
local _, colon = ("\n" .. passwords):find("\n" .. user .. ":", 1, true)
return colon and passwords:match("^[^\n]*", colon)
end
local function statusOf(request, settings, hash)
local authorization = request:headers():get("authorization")
local key = "basic\n" .. hash .. "\n" .. authorization
if cache.get(key) then return 204 end
local status = subrequest.ask(request, settings.cluster, {
[":method"] = "GET",
[":path"] = "/verify",
[":authority"] = "localhost",
["x-hash"] = request:base64Escape(hash),
authorization = authorization,
})
if status == 204 then cache.put(key, true, REMEMBERED_SECONDS, 0) end
return status
end
return function(request, settings)
local user = text.valueOf(request, { fact = "user" })
local hash = user ~= "" and hashOf(settings.passwords, user)
if user ~= "" then request:streamInfo():dynamicMetadata():set("portico", "user", text.forLog(user)) end
local status = hash and statusOf(request, settings, hash) or 401
if status == 204 then return nil end
if status ~= 401 then return { status = 503 } end
return { status = 401, challenges = { 'Basic realm="' .. settings.realm .. '"' } }
end
end
package.preload["cache"] = function()
local M = {}
local MAX_BYTES = 4 * 1024 * 1024
local ENTRY_BYTES = 200
local young, old, youngBytes = {}, {}, 0
function M.get(key)
local entry = young[key] or old[key]
if entry and os.time() < entry.expires then return entry.value end
end
function M.put(key, value, seconds, valueBytes)
if youngBytes > MAX_BYTES then young, old, youngBytes = {}, young, 0 end
young[key] = { value = value, expires = os.time() + seconds }
youngBytes = youngBytes + ENTRY_BYTES + #key + valueBytes
end
return M
end
package.preload["external-auth"] = function()
local cache = require("cache")
local subrequest = require("subrequest")
local text = require("text")
local function sizeOf(headers)
local bytes = 0
for name, values in pairs(headers) do
bytes = bytes + #name + #table.concat(values)
end
return bytes
end
local function answerTo(request, settings)
local key = settings.cache and "external\n" .. text.fill(request, settings.cache.key)
local known = key and cache.get(key)
if known then return known.status, known.headers end
local status, headers = subrequest.ask(request, settings.cluster, subrequest.headersFor(request, settings))
if key and not headers["set-cookie"] then
local durations = settings.cache.secondsByStatus
local seconds = durations[tostring(status)] or durations.any
if seconds then cache.put(key, { status = status, headers = headers }, seconds, sizeOf(headers)) end
end
return status, headers
end
return function(request, settings)
local status, headers = answerTo(request, settings)
if status >= 200 and status < 300 then return nil, headers end
if status == 401 then return { status = 401, challenges = headers["www-authenticate"] }, headers end
return { status = status == 403 and 403 or 500 }, headers
end
end
package.preload["request"] = function()
local access = require("access")
local affinity = require("affinity")
local subrequest = require("subrequest")
local text = require("text")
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
end
end
return function(request, settings, state)
local refusal, answer
if settings.access then refusal, answer = access(request, settings.access) end
expose(request, settings.expose, answer)
state.cookies = answer and answer["set-cookie"]
if refusal then
local signIn = refusal.status == 401 and settings.access.signIn
return signIn and { status = 302, location = text.fill(request, signIn) } or refusal
end
steer(request, settings, state)
if settings.location then state.location = text.fill(request, settings.location) end
if settings.mirror then
pcall(subrequest.tell, request, settings.mirror.cluster, subrequest.headersFor(request, settings.mirror))
end
if settings.dropQuery then request:headers():replace(":path", text.valueOf(request, { fact = "path" })) end
end
end
package.preload["response"] = function()
local affinity = require("affinity")
local rewrites = require("rewrites")
local function isAmong(status, statuses)
for _, candidate in ipairs(statuses or {}) do
if candidate == status then return true end
end
return false
end
local function release(headers, edits, isSuccess)
for index, edit in ipairs(edits or {}) do
local value = headers:get("x-portico-held-" .. index)
headers:remove("x-portico-held-" .. index)
if isSuccess and edit.action == "set" then headers:remove(edit.name) end
if isSuccess and value then headers:add(edit.name, value) end
end
end
return function(response, settings, state)
local headers = response:headers()
local isSuccess = isAmong(tonumber(headers:get(":status")), settings.successes)
if state.location then rewrites.location(headers, settings.locationFrom, state.location) end
if settings.cookieDomain or settings.cookiePath then
rewrites.cookies(headers, settings.cookieDomain, settings.cookiePath)
end
release(headers, settings.held, isSuccess)
if isSuccess or settings.alwaysSetCookies then
for _, cookie in ipairs(state.cookies or {}) do
headers:add("set-cookie", cookie)
end
end
local challenge = settings.keepsChallenge and headers:get("www-authenticate")
if challenge then response:streamInfo():dynamicMetadata():set("portico", "challenge", challenge) end
if settings.affinity then affinity.issue(response, settings.affinity, state.affinity) end
end
end
package.preload["rewrites"] = function()
local M = {}
local function replacePrefix(value, from, to)
if value:sub(1, #from) == from then return to .. value:sub(#from + 1) end
return value
end
function M.location(headers, from, to)
local location = headers:get("location")
if location then headers:replace("location", replacePrefix(location, from, to)) end
local lead, url = (headers:get("refresh") or ""):match("^(.-[Uu][Rr][Ll]=)(.*)$")
if url then headers:replace("refresh", lead .. replacePrefix(url, from, to)) end
end
local function bareDomain(domain)
return (domain:lower():gsub("^%.", ""))
end
local function rewriteCookie(cookie, domain, path)
local rewritten = cookie:gsub("(;%s*)(%a+)=([^;]*)", function(lead, name, value)
if domain and name:lower() == "domain" and bareDomain(value) == bareDomain(domain.from) then
value = domain.to
elseif path and name:lower() == "path" then
value = replacePrefix(value, path.from, path.to)
end
return lead .. name .. "=" .. value
end)
return rewritten
end
function M.cookies(headers, domain, path)
local cookies = {}
for index = 0, headers:getNumValues("set-cookie") - 1 do
table.insert(cookies, rewriteCookie(headers:getAtIndex("set-cookie", index), domain, path))
end
headers:remove("set-cookie")
for _, cookie in ipairs(cookies) do
headers:add("set-cookie", cookie)
end
end
return M
end
package.preload["subrequest"] = function()
local text = require("text")
local M = {}
local LEFT_OUT = {}
for name in ([[
connection content-length expect keep-alive te transfer-encoding upgrade
x-forwarded-host x-forwarded-port x-forwarded-scheme x-original-forwarded-for x-original-forwarded-host
]]):gmatch("%S+") do
LEFT_OUT[name] = true
end
local function isPassedOn(name)
return not (LEFT_OUT[name] or name:find("^:") or name:find("^x%-portico%-") or name:find("^x%-envoy%-"))
end
local function add(headers, name, value)
headers[name] = headers[name] or {}
table.insert(headers[name], value)
end
function M.headersFor(request, call)
local headers = {}
for name, value in pairs(request:headers()) do
if isPassedOn(name) then add(headers, name, value) end
end
for _, edit in ipairs(call.headers or {}) do
if edit.action ~= "append" then headers[edit.name] = nil end
local value = edit.value and text.fill(request, edit.value) or ""
if value ~= "" then add(headers, edit.name, value) end
end
local uri = text.forUri(text.fill(request, call.uri))
headers[":method"] = call.method or request:headers():get(":method")
headers[":path"] = uri:find("^/") and uri or "/" .. uri
headers[":authority"] = headers.host and headers.host[1] or text.fill(request, call.authority)
headers.host = nil
return headers
end
function M.ask(request, cluster, headers)
headers["x-envoy-retry-on"] = "connect-failure,reset"
headers["x-envoy-max-retries"] = "2"
local options = { timeout_ms = 60000, return_duplicate_headers = true, send_xff = false }
local answer = request:httpCall(cluster, headers, nil, options)
for name, value in pairs(answer) do
if type(value) == "string" then answer[name] = { value } end
end
return tonumber(answer[":status"][1]), answer
end
function M.tell(request, cluster, headers)
request:httpCall(cluster, headers, nil, { timeout_ms = 60000, asynchronous = true, send_xff = false })
end
return M
end
package.preload["text"] = function()
local M = {}
local function header(request, name)
return request:headers():get(name) or ""
end
local function percentEncode(value, pattern)
return (value:gsub(pattern, function(byte) return string.format("%%%02X", byte:byte()) end))
end
local function splitAddress(address)
local ip, port = address:match("^%[?(.-)%]?:(%d+)$")
return ip, port
end
local function query(request)
return header(request, ":path"):match("%?(.*)$") or ""
end
local function tlsFact(method)
return function(request)
local tls = request:streamInfo():downstreamSslConnection()
return tls and tls[method](tls)
end
end
local function findPair(list, separator, name)
for pair in list:gmatch("[^" .. separator .. "]+") do
local key, value = pair:match("^%s*([^=]*)=(.*)$")
if key == name then return value end
end
end
local facts = {
clientSubject = tlsFact("subjectPeerCertificate"),
clientIssuer = tlsFact("issuerPeerCertificate"),
clientSerial = tlsFact("serialNumberPeerCertificate"),
clientFingerprint = tlsFact("sha256PeerCertificateDigest"),
clientCertificate = tlsFact("urlEncodedPemEncodedPeerCertificate"),
tlsVersion = tlsFact("tlsVersion"),
tlsCipher = tlsFact("ciphersuiteString"),
}
function facts.clientAddress(request) return (splitAddress(request:streamInfo():downstreamRemoteAddress())) end
function facts.clientPort(request) return select(2, splitAddress(request:streamInfo():downstreamRemoteAddress())) end
function facts.serverAddress(request) return (splitAddress(request:streamInfo():downstreamLocalAddress())) end
function facts.serverPort(request) return select(2, splitAddress(request:streamInfo():downstreamLocalAddress())) end
function facts.serverName(request) return request:streamInfo():requestedServerName() end
function facts.protocol(request) return request:streamInfo():protocol() end
function facts.path(request) return header(request, ":path"):match("^[^?]*") end
function facts.query(request) return query(request) end
function facts.queryMark(request) return query(request) ~= "" and "?" or "" end
function facts.queryJoiner(request) return query(request) ~= "" and "&" or "" end
function facts.queryParameter(request, name) return findPair(query(request), "&", name) end
function facts.cookie(request, name) return findPair(header(request, "cookie"), ";", name) end
function facts.trimmedUri(request) return (header(request, "x-portico-uri"):gsub("/$", "")) end
function facts.escapedUri(request) return percentEncode(header(request, "x-portico-uri"), "[^%w._~-]") end
function facts.unixTime(request) return string.format("%.3f", request:timestamp() / 1000) end
function facts.isoTime() return os.date("!%Y-%m-%dT%H:%M:%S+00:00") end
function facts.localTime() return os.date("!%d/%b/%Y:%H:%M:%S +0000") end
function facts.proxyName() return os.getenv("HOSTNAME") end
function facts.peerAddress(request)
return request:headers():get("x-portico-peer") or facts.clientAddress(request)
end
function facts.publicHost(request)
local authority = header(request, "x-forwarded-host")
return authority:match("^%[.-%]") or authority:match("^[^:,]*")
end
function facts.user(request)
local encoded = header(request, "authorization"):match("^[Bb][Aa][Ss][Ii][Cc] +(%S+)$")
local credentials = encoded and request:base64Decode(encoded)
return credentials and credentials:match("^([^:%c]+):")
end
function M.valueOf(request, variable)
if variable.header then return header(request, variable.header) end
local fact = facts[variable.fact]
local value = fact and fact(request, variable.name)
return value or ""
end
function M.forUri(value)
return percentEncode(value, "[%c #\128-\255]")
end
function M.forLog(value)
return percentEncode(value, '[%c "\\\128-\255]')
end
function M.fill(request, text)
local parts = {}
for index, part in ipairs(text) do
parts[index] = type(part) == "string" and part or M.valueOf(request, part)
end
return table.concat(parts)
end
return M
end
local onRequest = require("request")
local onResponse = require("response")
local REASONS = {
[302] = "Found",
[401] = "Unauthorized",
[403] = "Forbidden",
[500] = "Internal Server Error",
[503] = "Service Unavailable",
}
local function handle(request)
local state = {}
local refusal = onRequest(request, request:filterContext():get("request") or {}, state)
if next(state) then request:streamInfo():dynamicMetadata():set("portico", "state", state) end
return refusal
end
function envoy_on_request(request)
local succeeded, refusal = pcall(handle, request)
if not succeeded then
request:logErr(tostring(refusal))
refusal = { status = 500 }
end
if not refusal then return end
local headers = {
[":status"] = tostring(refusal.status),
["www-authenticate"] = refusal.challenges,
location = refusal.location,
}
request:respond(headers, refusal.status .. " " .. REASONS[refusal.status] .. "\n")
end
function envoy_on_response(response)
local settings = response:filterContext():get("response")
if not settings then return end
local kept = response:streamInfo():dynamicMetadata():get("portico")
onResponse(response, settings, kept and kept.state or {})
end
