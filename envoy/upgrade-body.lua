-- Runs for a request that has both an Upgrade header and a body; see filters/upgrades.ts.
-- Envoy has stopped parsing such a connection and hands over its bytes as they come. This script lets the body through
-- and nothing more until the backend has agreed, since what follows could be a request that no guard has seen.

-- A reader takes the connection's next bytes, and tells whether all of them belong to the body.

local function lengthReader(remaining)
  return function(bytes)
    remaining = remaining - #bytes
    return remaining >= 0
  end
end

--- Takes only the plainest framing, without extensions or trailers, which no backend can read in another way.
local function chunkReader()
  local line, expected, remaining = "", "size", 0

  local function endLine()
    if expected == "size" then
      remaining = tonumber(line:sub(1, -2), 16)
      expected = remaining > 0 and "gap" or "end"
    else
      expected = expected == "gap" and "size" or "nothing"
    end
    line = ""
  end

  local function readFraming(byte)
    local isSize = expected == "size"
    if expected == "nothing" or #line > 12 then return false end
    if byte ~= "\n" then
      line = line .. byte
      return line:find(isSize and "^%x+\r?$" or "^\r$") ~= nil
    end
    if line:sub(-1) ~= "\r" then return false end
    endLine()
    return true
  end

  return function(bytes)
    local at = 1
    while at <= #bytes do
      local data = math.min(remaining, #bytes - at + 1)
      if data == 0 and not readFraming(bytes:sub(at, at)) then return false end
      if data > 0 then remaining = remaining - data end
      at = at + math.max(data, 1)
    end
    return true
  end
end

local function hideUpgrade(headers, isChunked)
  headers:replace("x-portico-upgrade", headers:get("upgrade"))
  headers:remove("upgrade")
  -- A second attempt would find the header put back, and wait.
  headers:replace("x-envoy-max-retries", "0")
  if isChunked then
    headers:remove("content-length")
    headers:replace("x-portico-framing", "chunked")
  end
end

local function hasSwitched(request)
  local kept = request:streamInfo():dynamicMetadata():get("portico")
  return kept ~= nil and kept.switched
end

local tooMuch

--- A script cannot refuse a request whose headers have gone on, but it can make the size limit behind it do so.
--- Cutting the bytes off is no way out: Envoy would rewrite Content-Length to the size of what is left of this piece.
local function refuse(request, chunk)
  tooMuch = tooMuch or string.rep(" ", request:filterContext():get("maxBytes") + 1)
  chunk:setBytes(tooMuch)
end

function envoy_on_request(request)
  local headers = request:headers()
  local isChunked = headers:get("x-portico-sent-transfer-encoding") ~= nil
  local length = not isChunked and tonumber(headers:get("content-length"))
  local belongsToBody = isChunked and chunkReader() or lengthReader(length)
  hideUpgrade(headers, isChunked)
  local isFirst = true
  for chunk in request:bodyChunks() do
    if hasSwitched(request) then return end
    local bytes = chunk:length() > 0 and chunk:getBytes(0, chunk:length()) or ""
    -- Envoy lets everything through after an error in a script.
    local succeeded, belongs = pcall(belongsToBody, bytes)
    if not (succeeded and belongs) then
      -- Where this piece holds the whole body, the rewritten Content-Length is the right one.
      if isFirst and length then chunk:setBytes(bytes:sub(1, length)) else refuse(request, chunk) end
    end
    isFirst = isFirst and bytes == ""
  end
end

function envoy_on_response(response)
  if response:headers():get(":status") ~= "101" then return end
  response:streamInfo():dynamicMetadata():set("portico", "switched", true)
end
