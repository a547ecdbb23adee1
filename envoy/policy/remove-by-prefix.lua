-- Removes the headers whose names begin with `prefix`, but for those that steer the proxy, frame the message or are spared.

local has = require("has")

local FRAMING = { "connection", "upgrade", "content-length", "transfer-encoding" }

return function(headers, prefix, isSpared)
  local names = {}
  for name in pairs(headers) do
    local mustStay = name:find("^:") or name:find("^x%-portico%-") or has(FRAMING, name) or isSpared(name)
    if name:sub(1, #prefix) == prefix and not mustStay then table.insert(names, name) end
  end
  for _, name in ipairs(names) do headers:remove(name) end
end
