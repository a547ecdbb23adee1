-- Treats a backend's repeated and X-Accel headers as nginx does; see src/envoy/filters/odd-answers.ts.

--- A second URL is told from a comma within one by how it begins. After a `?`, only a repeat of the same URL can be.
local function firstUrl(joined)
  local half = joined:sub(1, math.floor(#joined / 2))
  if joined == half .. "," .. half then return half end
  for comma in joined:match("^[^?#]*"):gmatch("(),") do
    if joined:find("^/", comma + 1) or joined:find("^https?://", comma + 1) then return joined:sub(1, comma - 1) end
  end
  return joined
end

local function firstType(joined)
  local unquoted = joined:gsub('%b""', function(quoted) return string.rep("-", #quoted) end)
  local comma = unquoted:find(",[%w.+-]+/")
  return comma and joined:sub(1, comma - 1) or joined
end

local FIRST = { location = firstUrl, ["content-type"] = firstType }

--- These go to the client with the answer that replaces this one.
local CARRIED = { "set-cookie", "content-type", "content-disposition", "cache-control", "expires", "accept-ranges" }

--- Leaves what accel-redirect.ts needs.
local function askForRestart(response, target)
  local headers, lines = response:headers(), {}
  for _, name in ipairs(CARRIED) do
    for index = 0, headers:getNumValues(name) - 1 do
      table.insert(lines, name .. " " .. headers:getAtIndex(name, index))
    end
  end
  local metadata = response:streamInfo():dynamicMetadata()
  metadata:set("portico", "target", target)
  metadata:set("portico", "firstUri", headers:get("x-portico-uri") or "/")
  metadata:set("portico", "carried", response:base64Escape(table.concat(lines, "\n")))
  headers:replace("x-portico-restart", "asked")
end

function envoy_on_response(response)
  local headers = response:headers()
  for name, first in pairs(response:filterContext():get("dropsRepeatedHeaders") and FIRST or {}) do
    local value = headers:get(name)
    if value then headers:replace(name, first(value)) end
  end
  -- The sidecar's word that it could not reach a pod must not pass for that pod's answer; see disliked-answer.lua.
  local unreached = response:filterContext():get("unreached")
  if headers:get(unreached.name) == unreached.value then
    response:streamInfo():dynamicMetadata():set("answers", "isAccepted", true)
  end
  local target = response:filterContext():get("followsRedirects") and headers:getAtIndex("x-accel-redirect", 0)
  if target and target ~= "" then askForRestart(response, target) end
  headers:remove("x-portico-uri")
  for _, name in ipairs(response:filterContext():get("hidden") or {}) do
    headers:remove(name)
  end
  -- Envoy cannot replace the answer to an unfinished request, such as an upgrade. It then holds that answer until its
  -- body comes, so there must be one, if only an empty one.
  if headers:get("content-length") == "0" then response:body(true) end
end
