-- Runs on a host that asks for client certificates; see filters/client-trust.ts.
-- A connection whose handshake was made under other rules is closed after this request, so that the client makes
-- another. The request itself is refused only if its certificate cannot be shown to be trusted still.

local function isIssuerTrusted(request, settings, thenCas, nowCas)
  local issuer = request:headers():get("x-portico-issuer")
  if issuer and settings:get("issuers"):find(issuer:sub(1, 32), 1, true) then return true end
  for ca in thenCas:gmatch("[^,]+") do
    if not nowCas:find(ca, 1, true) then return false end
  end
  return true
end

local function isUnrevoked(tls, settings)
  local revoked = settings:get("revoked")
  local serial = tls:serialNumberPeerCertificate():lower():match("^0*(.+)$")
  return revoked ~= nil and not revoked:find("," .. serial .. ",", 1, true)
end

local function mayGoOn(request, settings, stamp)
  local tls = request:streamInfo():downstreamSslConnection()
  -- The routes deal with a client that was never trusted.
  if not (stamp and tls:peerCertificatePresented() and tls:peerCertificateValidated()) then return true end
  local thenCas, thenRevocations = stamp:match("^(.*)/(.*)$")
  local nowCas, nowRevocations = settings:get("stamp"):match("^(.*)/(.*)$")
  return isIssuerTrusted(request, settings, thenCas, nowCas)
    and (thenRevocations == nowRevocations or isUnrevoked(tls, settings))
end

function envoy_on_request(request)
  local settings = request:filterContext()
  local id, stamp = (request:headers():get("x-portico-chain") or ""):match("^ca (%S+) (%x%S*/%x+) ")
  if id == settings:get("id") and stamp == settings:get("stamp") then return end
  request:streamInfo():drainConnectionUponCompletion()
  local succeeded, isTrusted = pcall(mayGoOn, request, settings, stamp)
  if not (succeeded and isTrusted) then request:respond({ [":status"] = "421" }, "421 Misdirected Request\n") end
end
