-- Runs on the request for an error page, which carries what its response must have as lines of `NAME VALUE`.

local credentials = require("credentials")

local function removeIdentity(headers)
  local listed, names = headers:get("x-portico-kept-from-page"), {}
  if not listed then return end
  for name in listed:gmatch("%S+") do table.insert(names, name) end
  credentials.removeEverySpelling(headers, names)
  credentials.removeSession(headers)
end

function envoy_on_request(request)
  local headers = request:headers()
  removeIdentity(headers)
  local lines = {}
  for index = 0, headers:getNumValues("x-portico-page") - 1 do
    table.insert(lines, headers:getAtIndex("x-portico-page", index))
  end
  headers:remove("x-portico-page")
  if #lines > 0 then request:streamInfo():dynamicMetadata():set("portico", "page", lines) end
  -- Envoy does not look for the client again, and would log the proxy in front.
  local client = headers:get("x-portico-client")
  if client then request:streamInfo():dynamicMetadata():set("portico", "client", client) end
  -- Envoy passes on whatever part of the body it had kept for retries, which a page has no use for.
  for chunk in request:bodyChunks() do
    chunk:setBytes("")
  end
end

function envoy_on_response(response)
  local kept = response:streamInfo():dynamicMetadata():get("portico")
  for _, line in ipairs(kept and kept.page or {}) do
    local name, value = line:match("^(%S+) (.+)$")
    if name then response:headers():replace(name, value) end
  end
end
