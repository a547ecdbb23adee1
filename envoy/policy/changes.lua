-- A snippet's changes to a response; see src/model/response-changes.ts. `kept` are the values of the request's variables.

local has = require("has")
local removeByPrefix = require("remove-by-prefix")
local replaceInBody = require("replacements")

local M = {}

-- Patterns backtrack. The rules of one response may take about so many steps, and the rest then do not apply.
local MAX_STEPS = 4e6

local function isOfType(headers, types)
  local contentType = headers:get("content-type")
  return has(types, "*") or (contentType ~= nil and has(types, contentType:lower():match("^[^;%s]*")))
end

local function fill(text, kept, groups)
  local parts = {}
  for index, part in ipairs(text or {}) do
    if type(part) == "string" then parts[index] = part
    elseif part.kept then parts[index] = kept[part.kept] or ""
    else parts[index] = groups[part.group + 2] or "" end
  end
  return table.concat(parts)
end

--- Returns what `string.find` does, as a list.
local function search(pattern, value, work)
  local steps = (#value) ^ pattern.degree
  if steps > work.stepsLeft then return {} end
  work.stepsLeft = work.stepsLeft - steps
  return { value:find(pattern.source) }
end

local function rewritten(value, rules, work)
  for _, rule in ipairs(rules or {}) do
    if rule.pattern then
      local groups = search(rule.pattern, value, work)
      if groups[1] then return fill(rule.to, work.kept, groups) end
    else
      local prefix = fill(rule.prefix, work.kept)
      if value:sub(1, #prefix) == prefix then return fill(rule.to, work.kept) .. value:sub(#prefix + 1) end
    end
  end
  return value
end

local function changeEach(headers, name, change)
  local values = {}
  for index = 1, headers:getNumValues(name) do values[index] = change(headers:getAtIndex(name, index - 1)) end
  headers:remove(name)
  for _, value in ipairs(values) do headers:add(name, value) end
end

local function withFlags(attributes, flags)
  for _, flag in ipairs(flags or {}) do
    local isThere = false
    for index = #attributes, 2, -1 do
      local attribute = attributes[index]:lower()
      if attribute:match("^[^=%s]*") == flag.name then
        isThere = true
        if flag.spelling == "" then table.remove(attributes, index)
        elseif attribute ~= flag.spelling:lower() then attributes[index] = flag.spelling end
      end
    end
    if not isThere and flag.spelling ~= "" then table.insert(attributes, flag.spelling) end
  end
end

local function changedCookie(cookie, changes, work)
  local attributes = {}
  for attribute in cookie:gmatch("[^;%s][^;]*") do table.insert(attributes, attribute) end
  if #attributes == 0 then return cookie end
  local before = table.concat(attributes, "; ")
  for index = 2, #attributes do
    local name, value = attributes[index]:match("^(%a+)=(.*)$")
    local rules = name and ({ domain = changes.cookieDomains, path = changes.cookiePaths })[name:lower()]
    if rules then attributes[index] = name .. "=" .. rewritten(value, rules, work) end
  end
  for _, rule in ipairs(changes.cookieFlags or {}) do
    if search(rule.pattern, attributes[1]:match("^[^=%s]*"), work)[1] then
      withFlags(attributes, rule.attributes)
      break
    end
  end
  local after = table.concat(attributes, "; ")
  return after == before and cookie or after
end

local function applyEdit(headers, edit, kept)
  if edit.except then
    return removeByPrefix(headers, edit.name, function(name) return has(edit.except, name) end)
  end
  if edit.action ~= "append" then headers:remove(edit.name) end
  local value = fill(edit.value, kept)
  if value ~= "" then headers:add(edit.name, value) end
end

local function nameCharset(headers, charset)
  local contentType = headers:get("content-type")
  if not contentType then return end
  local hasOne = contentType:lower():find(";%s*charset=")
  if (hasOne and charset.overrides) or (not hasOne and isOfType(headers, charset.types)) then
    headers:replace("content-type", contentType:sub(1, hasOne and hasOne - 1) .. "; charset=" .. charset.name)
  end
end

--- Of the headers that came from the backend.
function M.references(headers, changes, kept)
  local work = { kept = kept, stepsLeft = MAX_STEPS }
  if changes.redirects then
    changeEach(headers, "location", function(url) return rewritten(url, changes.redirects, work) end)
    changeEach(headers, "refresh", function(refresh)
      local _, last = refresh:lower():find("url=", 1, true)
      return last and refresh:sub(1, last) .. rewritten(refresh:sub(last + 1), changes.redirects, work) or refresh
    end)
  end
  if changes.cookieDomains or changes.cookiePaths or changes.cookieFlags then
    changeEach(headers, "set-cookie", function(cookie) return changedCookie(cookie, changes, work) end)
  end
end

function M.headers(headers, changes, kept)
  local status = tonumber(headers:get(":status"))
  for _, edit in ipairs(changes.headers or {}) do
    local applies = (not edit.statuses or has(edit.statuses, status)) and (not edit.types or isOfType(headers, edit.types))
    if applies then applyEdit(headers, edit, kept) end
  end
  if changes.expires and has(changes.expires.statuses, status) then
    headers:replace("expires", os.date("!%a, %d %b %Y %H:%M:%S GMT", os.time() + changes.expires.seconds))
  end
  if changes.charset then nameCharset(headers, changes.charset) end
end

--- The headers go on when it starts to read, so it must come last.
function M.body(response, body, kept)
  local headers = response:headers()
  local isOpaque = headers:get("content-encoding") or headers:get(":status") == "101"
  if isOpaque or headers:get("content-length") == "0" or not isOfType(headers, body.types) then return end
  headers:remove("content-length")
  local etag = headers:get("etag")
  if not body.keepsLastModified then
    headers:remove("last-modified")
    headers:remove("etag")
  elseif etag and not etag:find("^W/") then
    headers:replace("etag", "W/" .. etag)
  end
  local rules = {}
  for _, rule in ipairs(body.rules) do
    local from = fill(rule.from, kept):lower()
    if from ~= "" then table.insert(rules, { from = from, to = fill(rule.to, kept) }) end
  end
  replaceInBody(response, rules, body.once)
end

return M
