-- Reads the claims of a token that Envoy has verified.

local has = require("has")

local M = {}

local LISTS_OF_WORDS = { scope = true, scp = true }

--- A name may have dots of its own, as one that is a URL does.
local function find(claims, name)
  if claims[name] ~= nil then return claims[name] end
  local value = claims
  for step in name:gmatch("[^.]+") do
    if type(value) ~= "table" then return nil end
    value = value[step]
  end
  return value
end

local function spell(value)
  if type(value) == "table" then return nil end
  if type(value) == "number" and value % 1 == 0 then return string.format("%.0f", value) end
  return tostring(value)
end

--- The claim as a list of texts. An object has none.
local function valuesOf(claims, name)
  local value, values = find(claims, name), {}
  for _, item in ipairs(type(value) == "table" and value or { value }) do
    values[#values + 1] = spell(item)
  end
  return values
end

local function meets(claims, rule)
  if not rule.values then return find(claims, rule.name) ~= nil end
  for _, value in ipairs(valuesOf(claims, rule.name)) do
    if has(rule.values, value) then return true end
    for word in (LISTS_OF_WORDS[rule.name] and value or ""):gmatch("[^ ]+") do
      if has(rule.values, word) then return true end
    end
  end
  return false
end

function M.meetAll(claims, rules)
  for _, rule in ipairs(rules or {}) do
    if not meets(claims, rule) then return false end
  end
  return true
end

--- Nothing for a claim that no header can hold.
function M.forHeader(claims, name)
  local value = table.concat(valuesOf(claims, name), ",")
  return value ~= "" and not value:find("%c") and value or nil
end

return M
