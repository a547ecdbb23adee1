// Every guard, with a client that it admits and clients that it refuses.

import type { Request } from '../../rig/client.ts';
import type { ShortIngress } from '../../rig/objects.ts';
import { lackingFirewall } from '../../rig/tools.ts';
import { LOGIN } from './objects.ts';

/** All of 127.0.0.0/8 is loopback. Load balancers are inside the allow list, as they often are. */
export const ADDRESSES = {
  friend: '127.0.1.1',
  balancer: '127.0.1.200',
  stranger: '127.0.2.1',
  blocked: '127.0.1.66',
};
const FRIENDS = '127.0.1.0/24';

export type Client = Pick<Request, 'from' | 'login' | 'headers' | 'clientCert'>;

export interface Guard {
  name: string;
  annotations: ShortIngress['annotations'];
  /** The guarded Ingress's path, if it is not simply the one that is asked for. */
  rule?: string;
  admitted: Client[];
  refused: [Client, status: number][];
  /** It holds for all paths of a host, and only over TLS. */
  isOfHandshake?: true;
  /** It is a snippet of the host, and a host has only one. */
  isOfHost?: true;
}

export const guardedPath = ({ name }: Pick<Guard, 'name'>): string => `/${name}/admin`;

const stranger = { from: ADDRESSES.stranger };
const token = { headers: { 'x-token': 'valid' } };
const badToken = { headers: { 'x-token': 'forged' } };
const certified = (issuer: string, name: string): Client => ({ clientCert: { issuer, subject: `/CN=${name}` } });

const ALLOW = { 'allowlist-source-range': FRIENDS };
const BASIC = { 'auth-type': 'basic', 'auth-secret': 'users' };

function byAddress(name: string, annotations: Guard['annotations']): Guard {
  return { name, annotations, admitted: [{}], refused: [[stranger, 403]] };
}

function closed(name: string, annotations: Guard['annotations']): Guard {
  return { name, annotations, admitted: [], refused: [[{ login: LOGIN }, 503]] };
}

const FIREWALL: Guard = {
  name: 'firewall',
  annotations: {
    'enable-modsecurity': true,
    'modsecurity-snippet': `SecRuleEngine On
      SecRule REMOTE_ADDR "!@ipMatch ${FRIENDS}" "id:1,phase:1,deny,nolog"
      SecRule REQUEST_HEADERS:X-Token "@streq forged" "id:2,phase:2,deny,status:406,nolog"`,
  },
  admitted: [token],
  refused: [
    [stranger, 403],
    [badToken, 406],
  ],
};

export function annotatedGuards(authUrl: string): Guard[] {
  const external = { 'auth-url': authUrl, 'auth-response-headers': 'x-user' };
  const allThree = { ...ALLOW, ...BASIC, ...external };
  return [
    byAddress('allow', ALLOW),
    byAddress('deny', { 'denylist-source-range': ADDRESSES.stranger }),
    byAddress('snippet-deny', { 'configuration-snippet': `allow ${FRIENDS}; deny all;` }),
    {
      name: 'basic',
      annotations: BASIC,
      admitted: [{ login: LOGIN }],
      refused: [
        [{}, 401],
        [{ login: 'ada:guess' }, 401],
      ],
    },
    { name: 'external', annotations: external, admitted: [token], refused: [[badToken, 401]] },
    {
      name: 'satisfy-all',
      annotations: allThree,
      admitted: [{ login: LOGIN, ...token }],
      refused: [
        [{ ...stranger, login: LOGIN, ...token }, 403],
        [token, 401],
        [{ login: LOGIN }, 401],
      ],
    },
    {
      name: 'satisfy-any',
      annotations: { ...allThree, satisfy: 'any' },
      admitted: [{}, { ...stranger, login: LOGIN }, { ...stranger, ...token }],
      refused: [[{ ...stranger, login: 'ada:guess', ...badToken }, 401]],
    },
    {
      name: 'snippet-return',
      annotations: { 'configuration-snippet': 'if ($http_x_token != "valid") { return 403; }' },
      admitted: [token],
      refused: [[badToken, 403]],
    },
    {
      ...byAddress('server-snippet', {
        'server-snippet': `set $odd ""; if ($uri ~ "/admin") { set $odd A; }
          if ($remote_addr != ${ADDRESSES.friend}) { set $odd "\${odd}B"; } if ($odd = AB) { return 403; }`,
      }),
      isOfHost: true,
    },
    {
      name: 'location',
      annotations: { 'server-snippet': 'location /location/admin { deny all; }' },
      rule: '/location',
      admitted: [],
      refused: [[{}, 403]],
      isOfHost: true,
    },
    {
      name: 'certificate',
      annotations: { 'auth-tls-secret': 'default/staff', 'auth-tls-match-cn': 'CN=ada' },
      admitted: [certified('staff', 'ada')],
      refused: [
        [{}, 400],
        [certified('foreign', 'ada'), 400],
        [certified('staff', 'bob'), 403],
      ],
      isOfHandshake: true,
    },
    {
      name: 'referers',
      annotations: { 'configuration-snippet': 'valid_referers *.shop.test; if ($invalid_referer) { return 403; }' },
      admitted: [{ headers: { referer: 'https://www.shop.test/' } }],
      refused: [
        [{}, 403],
        [{ headers: { referer: 'https://www.shop.test.example/' } }, 403],
      ],
    },
    byAddress('joined-test', {
      'configuration-snippet': `set $who $remote_addr$uri; if ($who !~ "^${ADDRESSES.friend}/") { return 403; }`,
    }),
    {
      name: 'look-ahead',
      annotations: { 'server-snippet': 'location ~ ahead/(?!public) { deny all; }' },
      rule: '/look-ahead',
      admitted: [],
      refused: [[{}, 403]],
      isOfHost: true,
    },
    {
      ...byAddress('passing-location', {
        'server-snippet': `location /passing-location/admin { allow ${FRIENDS}; deny all;
          set $proxy_upstream_name default-app-80; proxy_set_header Host $http_host; proxy_pass http://upstream_balancer; }`,
      }),
      rule: '/passing-location',
      isOfHost: true,
    },
    ...(lackingFirewall() ? [] : [FIREWALL]),
    closed('no-secret', { ...BASIC, 'auth-secret': 'missing' }),
    closed('bad-list', { 'allowlist-source-range': `${FRIENDS},office` }),
    closed('lua-snippet', { 'configuration-snippet': 'access_by_lua_block { ngx.exit(403) }' }),
  ];
}

/** It puts its whole host into regex mode. */
export const BAD_REGEX: Guard = {
  ...closed('bad-regex', { ...BASIC, 'use-regex': true }),
  rule: '/bad-regex/(a)dmin(\\1)?',
  isOfHost: true,
};

export function globalSettings(authUrl: string): Record<string, string> {
  return { 'block-cidrs': ADDRESSES.blocked, 'block-user-agents': '~*crawler', 'global-auth-url': authUrl };
}

export const GLOBAL_GUARDS: Guard[] = [
  { name: 'block-cidrs', annotations: ALLOW, admitted: [{}], refused: [[{ from: ADDRESSES.blocked }, 403]] },
  {
    name: 'block-agents',
    annotations: {},
    admitted: [{ headers: { 'user-agent': 'browser' } }],
    refused: [[{ headers: { 'user-agent': '\xff Crawler \xfe' } }, 403]],
  },
  { name: 'global-auth', annotations: { 'enable-global-auth': true }, admitted: [token], refused: [[badToken, 401]] },
];
