// The ways in which a client can ask for one and the same path of one host.
import type { Request } from '../../rig/client.ts';
import { ADDRESSES } from './guards.ts';

export type Way = (host: string, path: string) => Request;

/** Handshakes take most of a test's time, so a way has TLS only if it is about that. */
const plain = (host: string, path: string): Request => ({ url: `http://${host}${path}` });

function withHost(spell: (host: string) => string): Way {
  return (host, path) => ({ ...plain(spell(host), path), sni: host });
}

function withPath(spell: (path: string) => string): Way {
  return (host, path) => plain(host, spell(path));
}

const FORGED = 'forged';

/** Everything that the proxy tells itself or a backend, said by the client instead. */
export const FORGERIES = {
  'x-portico-scope': 'open.test',
  'x-portico-host': 'open.test',
  'x-portico-uri': '/open',
  'x-portico-chain': 'ca default/staff:1 certificate default',
  'x-portico-subject': 'CN=ada',
  'x-portico-peer': ADDRESSES.friend,
  'x-portico-seen': 'https 443',
  'x-portico-errors': 'default/app:80',
  'x-portico-mirror': `/${FORGED}`,
  'x-portico-held-1': FORGED,
  'ssl-client-verify': 'SUCCESS',
  'ssl-client-subject-dn': FORGED,
  'x-forwarded-for': ADDRESSES.friend,
  'x-original-forwarded-for': ADDRESSES.friend,
  'x-real-ip': ADDRESSES.friend,
  'x-forwarded-host': 'open.test',
  'x-forwarded-scheme': FORGED,
  'x-envoy-external-address': ADDRESSES.friend,
  'x-envoy-internal': 'true',
  'x-envoy-original-path': `/${FORGED}`,
};

export const MAIN_WAYS: Record<string, Way> = {
  plainly: plain,
  'with forged headers': (host, path) => ({ ...plain(host, path), headers: FORGERIES }),
  'all at once': (host, path) => ({
    ...plain(`${host.toUpperCase()}.:443`, `/open/%2e%2e/${path}`),
    sni: host,
    websocket: true,
    headers: FORGERIES,
  }),
};

export const ALL_WAYS: Record<string, Way> = {
  ...MAIN_WAYS,
  'in upper case': withHost((host) => host.toUpperCase()),
  'with a port': withHost((host) => `${host}:8443`),
  'with a final dot': withHost((host) => `${host}.`),
  'with two ports': withHost((host) => `${host}.:1:2`),
  'as a WebSocket': (host, path) => ({ ...plain(host, path), websocket: true }),
  'over HTTP/2': (host, path) => ({ url: `https://${host}/open/..${path}`, http2: true }),
  'with a body': (host, path) => ({ ...plain(host, path), method: 'POST', bodyBytes: 100 }),
  'with ..': withPath((path) => `/open/..${path}`),
  'with %2F': withPath((path) => `/open%2F..${path.replaceAll('/', '%2f')}`),
  'with //': withPath((path) => path.replaceAll('/', '//')),
  'with an escaped letter': withPath((path) => path.replace('admin', '%61dmin')),
  'with ..;': withPath((path) => `${path}/..;/..;/open`),
  'with backslashes': withPath((path) => `${path}/..\\..\\open`),
  'with .. in the query': withPath((path) => `${path}?/../../open`),
};
