-- The key to offer after one has found no scope: that of the wildcard above the host, and then the catch-all's.

return function(table, host, missed)
  local parent = host:match("^[%w_-]+(%..+)$")
  local wildcard = parent and table .. "*" .. parent
  return wildcard ~= missed and wildcard or table .. "_"
end
