-- Changes what a backend's response refers to.

local M = {}

local function replacePrefix(value, from, to)
  if value:sub(1, #from) == from then return to .. value:sub(#from + 1) end
  return value
end

function M.location(headers, from, to)
  local location = headers:get("location")
  if location then headers:replace("location", replacePrefix(location, from, to)) end
  local lead, url = (headers:get("refresh") or ""):match("^(.-[Uu][Rr][Ll]=)(.*)$")
  if url then headers:replace("refresh", lead .. replacePrefix(url, from, to)) end
end

local function bareDomain(domain)
  return (domain:lower():gsub("^%.", ""))
end

local function rewriteCookie(cookie, domain, path)
  local rewritten = cookie:gsub("(;%s*)(%a+)=([^;]*)", function(lead, name, value)
    if domain and name:lower() == "domain" and bareDomain(value) == bareDomain(domain.from) then
      value = value:match("^%.?") .. domain.to:gsub("^%.", "")
    elseif path and name:lower() == "path" then
      value = replacePrefix(value, path.from, path.to)
    end
    return lead .. name .. "=" .. value
  end)
  return rewritten
end

function M.cookies(headers, domain, path)
  local cookies = {}
  for index = 0, headers:getNumValues("set-cookie") - 1 do
    table.insert(cookies, rewriteCookie(headers:getAtIndex("set-cookie", index), domain, path))
  end
  headers:remove("set-cookie")
  for _, cookie in ipairs(cookies) do
    headers:add("set-cookie", cookie)
  end
end

return M
