-- Whether a list holds a value. A list that the settings leave out is empty.

return function(list, wanted)
  for _, item in ipairs(list or {}) do
    if item == wanted then return true end
  end
  return false
end
