-- Acts on the tokens that the filters before this one have verified; see filters/jwt.ts.

local claims = require("claims")
local credentials = require("credentials")
local has = require("has")

local M = {}

--- Returns the provider whose token admits the request, or else whether any token was valid.
local function admitting(check, verified)
  local hasValidToken = false
  for _, provider in ipairs(check.providers) do
    local payload = verified[provider.name]
    if payload and claims.meetAll(payload, provider.required) then return provider end
    hasValidToken = hasValidToken or payload ~= nil
  end
  return nil, hasValidToken
end

local function copyClaims(headers, copies, payload)
  for _, copy in ipairs(copies or {}) do
    local value = claims.forHeader(payload, copy.claim)
    if value then headers:replace(copy.header, value) end
  end
end

--- Whether a backend might find a token there. It may be laxer about the prefix than Envoy is.
local function mayHoldToken(value, header)
  return value ~= nil and value:lower():find(header.prefix:lower():match("^%S*"), 1, true) ~= nil
end

--- A prefix that ends in a space is a scheme, such as "Bearer ", which may be in any case.
local function hasPrefix(text, prefix)
  local start = text:sub(1, #prefix)
  if prefix:sub(-1) == " " then return start:lower() == prefix:lower() end
  return start == prefix
end

--- Nothing unless the text is the prefix, a token and no more.
local function tokenAfter(prefix, text)
  if not hasPrefix(text, prefix) then return nil end
  return text:match('^[ "]*(%w[%w_=-]*%.[%w_=-]+%.[%w_=-]+)"?$', #prefix + 1)
end

local function decoded(text)
  return (text:gsub("%%(%x%x)", function(digits) return string.char(tonumber(digits, 16)) end))
end

local function tokensInQuery(headers, provider)
  local tokens = {}
  if not provider.parameters then return tokens end
  local query = headers:get(":path"):match("%?(.*)") or ""
  for name, value in query:gmatch("([^&;=]+)=?([^&;]*)") do
    if has(provider.parameters, decoded(name)) then table.insert(tokens, tokenAfter("", decoded(value)) or false) end
  end
  return tokens
end

--- Envoy does not say which token it has verified. Of two, a backend might read the other.
local function hasOneToken(headers, provider)
  local tokens = tokensInQuery(headers, provider)
  for _, header in ipairs(provider.headers or {}) do
    local value = headers:get(header.name)
    if mayHoldToken(value, header) then table.insert(tokens, tokenAfter(header.prefix, value) or false) end
  end
  for cookie, name in credentials.eachCookie(headers) do
    if has(provider.cookies, name) then table.insert(tokens, tokenAfter(name .. "=", cookie) or false) end
  end
  for _, token in ipairs(tokens) do
    if not token or token ~= tokens[1] then return false end
  end
  return true
end

--- The query goes on as it is sent, so a token there that may not be the verified one cannot be withheld.
local function hasDoubtfulQuery(headers, check, admitted)
  if not check.forwardsToken then return false end
  local verified = admitted and tokensInQuery(headers, admitted)[1]
  if verified and not hasOneToken(headers, admitted) then verified = nil end
  for _, provider in ipairs(check.providers) do
    for _, token in ipairs(tokensInQuery(headers, provider)) do
      if not token or token ~= verified then return true end
    end
  end
  return false
end

--- Returns a refusal or nothing, and for each check the provider that has admitted the request.
function M.admit(request, settings)
  local headers = request:headers()
  local verified = request:streamInfo():dynamicMetadata():get("envoy.filters.http.jwt_authn") or {}
  -- The sign-in's filter has decrypted them.
  if settings.hasSession then credentials.removeSession(headers) end
  credentials.removeEverySpelling(headers, settings.cleared)
  local admitted = {}
  for index, check in ipairs(settings.checks or {}) do
    local provider, hasValidToken = admitting(check, verified)
    if hasValidToken then return { status = 403, challenges = { 'Bearer error="insufficient_scope"' } }, admitted end
    local isMissing = not provider and not check.isOptional
    if isMissing or hasDoubtfulQuery(headers, check, provider) then
      return { status = 401, challenges = { "Bearer" } }, admitted
    end
    if provider then copyClaims(headers, provider.copied, verified[provider.name]) end
    admitted[index] = provider
  end
  return nil, admitted
end

local function readsHeader(provider, name)
  for _, header in ipairs(provider.headers or {}) do
    if header.name == name then return true end
  end
  return false
end

--- `spared` is the provider whose token goes on. What is in another's places has not been verified.
local function withholdFrom(request, provider, spared)
  local headers = request:headers()
  for _, header in ipairs(provider.headers or {}) do
    local value = headers:get(header.name)
    credentials.removeEverySpelling(headers, { header.name })
    if mayHoldToken(value, header) and not readsHeader(spared, header.name) then
      credentials.keepForRestart(request, header.name, value)
    elseif value then
      headers:add(header.name, value)
    end
  end
  if not provider.cookies then return end
  credentials.keepForRestart(request, "cookie", credentials.cookiesIn(headers))
  credentials.removeCookies(headers, function(name)
    return has(provider.cookies, name) and not has(spared.cookies, name)
  end)
end

--- Keeps the tokens from the backend. It comes after the auth services, which may want them.
function M.withhold(request, settings, admitted)
  for index, check in ipairs(settings.checks or {}) do
    local forwarded = check.forwardsToken and admitted[index]
    local spared = forwarded and hasOneToken(request:headers(), forwarded) and forwarded or {}
    for _, provider in ipairs(check.providers) do withholdFrom(request, provider, spared) end
  end
end

return M
