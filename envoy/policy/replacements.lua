-- Replaces texts in a body while it streams by. Only the end of a piece that may begin a match is held back.

-- Beyond it, the rest of that piece passes unchanged.
local MAX_GROWTH_PER_PIECE = 1024 * 1024

--- The first place from `start` on where a rule's text may begin and the piece ends too soon to tell.
local function undecidedFrom(lower, start, rules)
  local first = #lower + 1
  for _, rule in ipairs(rules) do
    for at = math.max(start, #lower - #rule.from + 2), rule.isSpent and 0 or first - 1 do
      if lower:byte(at) == rule.from:byte(1) and lower:sub(at) == rule.from:sub(1, #lower - at + 1) then
        first = at
        break
      end
    end
  end
  return first
end

--- The rule whose text comes next. Each remembers its place, so that the piece is searched once for it.
local function nextRule(lower, start, rules)
  local nearest
  for _, rule in ipairs(rules) do
    if rule.at < start then rule.at = not rule.isSpent and lower:find(rule.from, start, true) or math.huge end
    if rule.at < (nearest and nearest.at or math.huge) then nearest = rule end
  end
  return nearest
end

--- Returns what can be sent, and what is held back.
local function replaceIn(piece, rules, once, isLast)
  local lower, parts, start, growth = piece:lower(), {}, 1, 0
  for _, rule in ipairs(rules) do rule.at = 0 end
  local undecided = isLast and #piece + 1 or undecidedFrom(lower, start, rules)
  local rule = nextRule(lower, start, rules)
  while rule and rule.at < undecided and growth < MAX_GROWTH_PER_PIECE do
    table.insert(parts, piece:sub(start, rule.at - 1))
    table.insert(parts, rule.to)
    start, growth, rule.isSpent = rule.at + #rule.from, growth + #rule.to - #rule.from, once
    if start > undecided then undecided = undecidedFrom(lower, start, rules) end
    rule = nextRule(lower, start, rules)
  end
  table.insert(parts, piece:sub(start, undecided - 1))
  return table.concat(parts), piece:sub(undecided)
end

return function(response, rules, once)
  local last, sent, held = nil, "", ""
  for chunk in response:bodyChunks() do
    sent, held = replaceIn(held .. chunk:getBytes(0, chunk:length()), rules, once, false)
    chunk:setBytes(sent)
    last = chunk
  end
  -- Envoy has not sent the last piece yet, unless trailers followed it.
  if held ~= "" then pcall(function() last:setBytes(sent .. replaceIn(held, rules, once, true)) end) end
end
