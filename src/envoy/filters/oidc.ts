import { type Oidc, sessionCookiePrefixOf, writesAuthorization } from '../../model/identity.ts';
import { unlessEmpty } from '../../support/unless-empty.ts';
import { composite, compositeForRoute } from '../api/filters.ts';
import type { CookieConfigs, HeaderMatcher, OAuth2Config, OAuth2Credentials } from '../api/generated.ts';
import { executeAll } from '../api/matchers.ts';
import { pack, seconds } from '../api/pack.ts';
import { escapeFormat } from '../formats/formats.ts';
import { asSent } from '../internal-headers.ts';
import { ADS, oidcSecretNames } from '../names.ts';
import type { Filter } from './filter.ts';
import { httpUriOf, idTokenHeaderOf } from './jwt.ts';
import { luaFilter } from './lua.ts';

/** As the client saw them. Envoy's own `:scheme` is that of the connection, which a load balancer may have made. */
const ORIGIN = '%REQ(x-forwarded-scheme)%://%REQ(x-forwarded-host)%';

/** For a provider that does not say how long its access token lasts. */
const USUAL_SESSION_SECONDS = 3600;

/** These cannot follow a redirect to a sign-in page, so they get 401: gRPC, upgrades, and what a page loads itself. */
const NOT_NAVIGATIONS: readonly HeaderMatcher[] = [
  { name: 'content-type', string_match: { prefix: 'application/grpc' } },
  { name: asSent('upgrade'), string_match: { contains: 'websocket', ignore_case: true } },
  { name: 'sec-fetch-dest', string_match: { safe_regex: { regex: 'document|i?frame' } }, invert_match: true },
];

function credentialsOf(oidc: Oidc): OAuth2Credentials {
  const { policy, clientId, cookies } = oidc;
  const prefix = sessionCookiePrefixOf(oidc);
  const names = oidcSecretNames(policy);
  return {
    client_id: clientId,
    token_secret: { name: names.clientSecret, sds_config: ADS },
    hmac_secret: { name: names.cookieKey, sds_config: ADS },
    cookie_domain: cookies.domain,
    cookie_names: {
      bearer_token: `${prefix}access`,
      id_token: `${prefix}id`,
      refresh_token: `${prefix}refresh`,
      oauth_hmac: `${prefix}hmac`,
      oauth_expires: `${prefix}expires`,
      oauth_nonce: `${prefix}nonce`,
      code_verifier: `${prefix}verifier`,
    },
  };
}

function cookieConfigsOf({ cookies }: Oidc): CookieConfigs {
  const config = { same_site: cookies.sameSite === 'Lax' ? 'LAX' : 'NONE' } as const;
  return {
    bearer_token_cookie_config: config,
    id_token_cookie_config: config,
    refresh_token_cookie_config: config,
    oauth_hmac_cookie_config: config,
    oauth_expires_cookie_config: config,
    oauth_nonce_cookie_config: config,
    code_verifier_cookie_config: config,
  };
}

function configOf(oidc: Oidc): OAuth2Config {
  const { endSessionUrl, afterLogoutUrl, callbackOrigin, callback, logout } = oidc;
  const idTokenHeader = idTokenHeaderOf(oidc);
  const afterLogout = afterLogoutUrl ? escapeFormat(afterLogoutUrl) : `${ORIGIN}/`;
  return {
    authorization_endpoint: oidc.authorizationUrl,
    token_endpoint: httpUriOf(oidc.tokenEndpoint),
    end_session_endpoint: endSessionUrl,
    post_logout_redirect_uri: endSessionUrl ? { uri: afterLogout } : undefined,
    credentials: credentialsOf(oidc),
    auth_type: oidc.sendsSecretInBody ? undefined : 'BASIC_AUTH',
    auth_scopes: oidc.scopes,
    resources: unlessEmpty(oidc.resources),
    redirect_uri: `${callbackOrigin ?? ORIGIN}${callback.path}`,
    original_request_uri: ORIGIN,
    redirect_path_matcher: { path: { exact: callback.path } },
    signout_path: { path: { exact: logout.path } },
    deny_redirect_matcher: NOT_NAVIGATIONS,
    use_refresh_token: oidc.refreshes,
    default_expires_in: seconds(USUAL_SESSION_SECONDS),
    forward_bearer_token: oidc.forwardsAccessToken,
    forward_id_token: idTokenHeader ? { header: idTokenHeader } : undefined,
    preserve_authorization_header: !writesAuthorization(oidc) || undefined,
    cookie_configs: cookieConfigsOf(oidc),
    token_cookie_chunking: {},
  };
}

/** What envoy/sign-in.lua reads. */
function scriptSettings({ callback, logout, endSessionUrl, afterLogoutUrl, cookies, idTokenHeader }: Oidc): object {
  return {
    callback: callback.path,
    localLogout: endSessionUrl ? undefined : { path: logout.path, location: afterLogoutUrl },
    domain: cookies.domain,
    cleared: idTokenHeader && [idTokenHeader],
  };
}

export const oidc: Filter = {
  name: 'oidc',
  idleUnlessTold: true,
  sharedSwitch: 'seldom-used',
  config: () => composite({}),
  forRoute({ route: { access } }) {
    if (!access?.oidc) return undefined;
    const on_no_match = executeAll('sign-in', {
      script: luaFilter('sign-in', scriptSettings(access.oidc), { credentials: 'policy/credentials.lua' }),
      flow: pack('envoy.extensions.filters.http.oauth2.v3.OAuth2', { config: configOf(access.oidc) }),
    });
    return compositeForRoute({ on_no_match });
  },
};
