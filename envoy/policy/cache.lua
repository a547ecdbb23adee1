-- What one worker thread remembers. When the young half is full the old half is dropped, which bounds the memory.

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
