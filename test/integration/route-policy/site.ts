// One Envoy for many cases: each case adds its objects under a host of its own, and all are served from one folder.

import { createHash } from 'node:crypto';
import { after, before } from 'node:test';
import { authority, selfSigned } from '../../rig/certificates.ts';
import type { Request, Response } from '../../rig/client.ts';
import { FilePortico } from '../../rig/files.ts';
import { FROM_ALL, gateway, listener, routeObject, ruleTo, terminating } from '../../rig/gateway-objects.ts';
import { freePorts, LOOPBACK, startEcho } from '../../rig/loopback.ts';
import { serviceObject, tlsSecretObject } from '../../rig/objects.ts';
import { namingPolicies, policyObject } from '../../rig/route-policies.ts';

export const [app, other, pages, rpc, auth, staff] = await Promise.all([
  startEcho('app'),
  startEcho('other'),
  startEcho('pages', { steered: false }),
  startEcho('rpc', { protocol: 'h2c' }),
  startEcho('auth', { requires: { 'x-token': 'good' }, headers: { 'x-user': 'ada' } }),
  startEcho('staff', { requires: { 'x-badge': 'good' }, headers: { 'x-team': 'ops' } }),
]);
after(() => {
  for (const backend of [app, other, pages, rpc, auth, staff]) backend.close();
});

export function secretWith(key: string, data: Record<string, string>) {
  const [name, namespace = 'default'] = key.split('/').reverse();
  return { apiVersion: 'v1', kind: 'Secret', metadata: { namespace, name }, stringData: data };
}

export const hashOf = (password: string) => `{SHA}${createHash('sha1').update(password).digest('base64')}`;
export const urlOf = ({ port }: { port: number }, uri = '/') => `http://${LOOPBACK}:${port}${uri}`;

export const setting = (name: string, value: string, more = {}) => ({ action: 'Set', name, value, ...more });
export const byRegex = (value: string) => ({ matches: [{ path: { type: 'RegularExpression', value } }] });
export const PAGES = { name: 'pages', port: 80 };

export const LOGIN = { login: 'ada:secret' };
export const TOKEN = { headers: { 'x-token': 'good' } };
export const CERTIFIED = { clientCert: { issuer: 'clients', subject: '/CN=ada' } };
export const BASIC = { basicAuth: { secretRef: { name: 'users' } } };
export const EXTERNAL = { externalAuth: { url: urlOf(auth) } };
export const BY_CERTIFICATE = { clientCertificate: { caSecretRef: { name: 'clients' } } };

/** Clients' addresses. */
export const [INSIDE, OUTSIDE] = ['127.0.1.1', '127.0.2.1'];
export const ONLY_INSIDE = { addresses: { allow: ['127.0.1.0/24'] } };

const COMMON = [
  ...[app, other, pages, rpc, auth].flatMap(({ objects }) => objects),
  serviceObject({ namespace: 'default', name: 'empty', portName: 'http', port: 80, targetPort: 80 }),
  secretWith('users', { auth: `ada:${hashOf('secret')}\n` }),
  secretWith('clients', { 'ca.crt': authority('clients').cert }),
  tlsSecretObject('default', 'tls', selfSigned(['*.test'])),
];

export type Asking = Partial<Request> & { path?: string; secure?: boolean };
export type Ask = (request?: Asking) => Promise<Response>;

/** The backend that answered, or else the status. A gRPC status is spelt like `grpc 7`. */
export function outcomeOf({ seen, status, headers }: Response): string | number {
  return seen?.backend ?? (headers['grpc-status'] ? `grpc ${headers['grpc-status']}` : status);
}

/** A Portico with the Gateway `edge`. Make it within the suite that uses it. */
export class Site {
  readonly objects: object[] = [...COMMON];
  /** Further ones of the Gateway, on its HTTP port. */
  readonly listeners: { name: string; hostname: string }[] = [];
  readonly files: Record<string, object[]> = {};
  readonly ports: { http: number; https: number };
  portico: FilePortico;
  readonly #isShared: boolean;
  #names = 0;

  static async planned(fleet: 'own' | 'shared'): Promise<() => Site> {
    const ports = fleet === 'own' ? await freePorts('http', 'https') : { http: 80, https: 443 };
    return () => new Site(ports, fleet === 'shared');
  }

  private constructor(ports: Site['ports'], isShared: boolean) {
    this.ports = ports;
    this.#isShared = isShared;
    before(async () => {
      const listeners = [
        listener('http', 'HTTP', ports.http, FROM_ALL),
        listener('https', 'HTTPS', ports.https, { ...FROM_ALL, ...terminating('tls') }),
        ...this.listeners.map(({ name, hostname }) => listener(name, 'HTTP', ports.http, { hostname, ...FROM_ALL })),
      ];
      const edge = gateway('edge', listeners, { allowedListeners: { namespaces: { from: 'All' } } });
      const flags = isShared ? ['--shared-gateway=default/edge'] : [];
      this.portico = await FilePortico.start({ 'all.yaml': [edge, ...this.objects], ...this.files }, flags);
    });
    after(() => this.portico.stop());
  }

  newName(): string {
    return `case-${++this.#names}`;
  }

  /** Returns the new policy's name. */
  policy(spec: object): string {
    const name = this.newName();
    this.objects.push(policyObject(name, spec));
    return name;
  }

  /** A rule for `path` that names a new policy, before any filters of its own. */
  rule(spec: object, { filters = [], ...more }: { filters?: object[]; [field: string]: unknown } = {}, path = '/') {
    return ruleTo('app', path, { filters: [...namingPolicies(this.policy(spec)).filters, ...filters], ...more });
  }

  /** An HTTPRoute on a new host. */
  route(...rules: object[]): Ask {
    const name = this.newName();
    this.objects.push(routeObject('HTTPRoute', name, { parents: 'edge', hostnames: [`${name}.test`], rules }));
    return this.asking(`${name}.test`);
  }

  asking(host: string, usual: Asking = {}): Ask {
    return ({ path = '/', secure = false, ...request } = {}) => {
      const scheme = secure ? 'https' : 'http';
      return this.portico.send({
        url: `${scheme}://${host}${path}`,
        port: this.#isShared ? undefined : this.ports[scheme],
        ...usual,
        ...request,
        headers: { ...usual.headers, ...request.headers },
      });
    };
  }
}
