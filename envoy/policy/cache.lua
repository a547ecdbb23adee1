-- What one worker thread remembers. When the young half is full the old half is dropped, which bounds the memory.

local ENTRY_BYTES = 200

--- Returns a new cache, of which each half holds `maxBytes`.
return function(maxBytes)
  local cache = {}
  local young, old, youngBytes = {}, {}, 0

  function cache.get(key)
    local entry = young[key] or old[key]
    if entry and os.time() < entry.expires then return entry.value end
  end

  function cache.put(key, value, seconds, valueBytes)
    if youngBytes > maxBytes then young, old, youngBytes = {}, young, 0 end
    young[key] = { value = value, expires = os.time() + seconds }
    youngBytes = youngBytes + ENTRY_BYTES + #key + valueBytes
  end

  return cache
end
