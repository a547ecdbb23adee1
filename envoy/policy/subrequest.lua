-- Requests without a body that the proxy sends on a client's behalf.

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

--- The client's headers after the call's edits, in the form that httpCall takes.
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

--- Why there was no fit answer, for the error log. Envoy says it in a body of its own; a service's body is not logged.
local function describe(status, body)
  if body == "no healthy upstream" then return "DNS has no address for it" end
  if body == "upstream request timeout" then return "it timed out" end
  local reason = (body or ""):match("^upstream connect error.*reset reason: ([%a ]+)")
  return reason or "it answered " .. status
end

--- Envoy answers a gRPC request with status 200 even when it fails or refuses it, which would pass for a yes.
local function hideGrpc(headers)
  local contentType = table.concat(headers["content-type"] or {}, ",")
  if contentType:lower():find("application/grpc", 1, true) then headers["content-type"] = nil end
end

--- Returns the answer's status, its headers as lists, and its description. The status of no answer is 503 or 504.
function M.ask(request, cluster, headers)
  hideGrpc(headers)
  -- A pooled connection may close just as it is taken.
  headers["x-envoy-retry-on"] = "connect-failure,reset"
  headers["x-envoy-max-retries"] = "2"
  local options = { timeout_ms = 60000, return_duplicate_headers = true, send_xff = false }
  local answer, body = request:httpCall(cluster, headers, nil, options)
  for name, value in pairs(answer) do
    if type(value) == "string" then answer[name] = { value } end
  end
  local status = tonumber(answer[":status"][1])
  return status, answer, describe(status, body)
end

function M.tell(request, cluster, headers)
  request:httpCall(cluster, headers, nil, { timeout_ms = 60000, asynchronous = true, send_xff = false })
end

return M
