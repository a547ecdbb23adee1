// The matrix of guards.test.ts for `jwt` and `oidc`: each kind of host, asked in each way, by both APIs.

import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { selfSigned } from '../rig/certificates.ts';
import type { Request } from '../rig/client.ts';
import { FilePortico } from '../rig/files.ts';
import { gateway, listener, routeObject, ruleTo, terminating } from '../rig/gateway-objects.ts';
import { freePorts } from '../rig/loopback.ts';
import { ingressObject, tlsSecretObject } from '../rig/objects.ts';
import { annotatedWith, namingPolicies, policyObject } from '../rig/route-policies.ts';
import { Issuer, MockProvider } from '../rig/tokens.ts';
import { inParallel } from '../rig/wait.ts';
import { ADDRESSES } from './guards/guards.ts';
import { CONFIG_FLAG, settings } from './guards/objects.ts';
import { ALL_WAYS } from './guards/ways.ts';
import { assertNoneOf, internalHeadersIn, startWitness } from './guards/world.ts';
import { beginSignIn, callBack, clientSecretObject, oidcAt, signIn } from './sign-in/session.ts';

const [app, open, provider, ports] = await Promise.all([
  startWitness('app'),
  startWitness('open'),
  MockProvider.start(),
  freePorts('http', 'https'),
]);
after(() => {
  for (const server of [app, open, provider]) server.close();
});

const CLAIMS = {
  requiredClaims: [{ name: 'staff' }],
  claimToHeaders: [
    { claim: 'sub', header: 'x-user' },
    { claim: 'absent', header: 'x-team' },
  ],
};
const FORGED = { 'x-user': 'forged', 'x-team': 'forged', 'x-portico-id-token': provider.token({ staff: 1 }) };

const POLICIES = {
  jwt: { jwt: { providers: [{ issuer: provider.name, remoteJWKS: { uri: provider.endpoints.jwksURI }, ...CLAIMS }] } },
  oidc: oidcAt(provider, CLAIMS),
};
type GuardName = keyof typeof POLICIES;
const GUARDS = Object.keys(POLICIES) as GuardName[];

const pathOf = (guard: GuardName): string => `/${guard}/admin`;
const HOSTS = { exact: 'exact.test', wildcard: 'any.wild.test', 'host-less': 'unknown.example' };
const RULE_HOSTS = ['exact.test', '*.wild.test', undefined];

/** `/` of each host is open, so that a request that misses the guard is served. */
function objectsFor(host: string | undefined, at: number): object[] {
  const rules = [ruleTo('open'), ...GUARDS.map((guard) => ruleTo('app', pathOf(guard), namingPolicies(guard)))];
  return [
    routeObject('HTTPRoute', `route-${at}`, { parents: 'edge', hostnames: host && [host], rules }),
    ingressObject({ name: `open-${at}`, host, service: 'open' }),
    ...GUARDS.map((guard) =>
      annotatedWith(ingressObject({ name: `${guard}-${at}`, host, service: 'app', paths: [pathOf(guard)] }), guard),
    ),
  ];
}

let portico: FilePortico;
before(async () => {
  const listeners = [listener('http', 'HTTP', ports.http), listener('https', 'HTTPS', ports.https, terminating('tls'))];
  const objects = [
    ...app.objects,
    ...open.objects,
    clientSecretObject(),
    settings({ 'use-forwarded-headers': 'true', 'proxy-real-ip-cidr': ADDRESSES.balancer }),
    tlsSecretObject('default', 'tls', selfSigned(['*.test'])),
    gateway('edge', listeners),
    ...GUARDS.map((guard) => policyObject(guard, POLICIES[guard])),
    ...RULE_HOSTS.flatMap(objectsFor),
  ];
  portico = await FilePortico.start({ 'all.yaml': JSON.parse(JSON.stringify(objects)) }, [CONFIG_FLAG]);
});
after(() => portico.stop());

type Send = (request: Request) => ReturnType<FilePortico['send']>;
type Clients = [headers: object, refusal?: number][];

function tokenHolders(): Clients {
  return [
    [provider.bearer({ staff: 1 }).headers],
    [{}, 401],
    [new Issuer(provider.name).bearer({ staff: 1 }).headers, 401],
    [provider.bearer().headers, 403],
  ];
}

/** A session is for the Host as it is spelt, so each spelling signs in. */
async function sessionHolders(send: Send, asked: Request): Promise<Clients> {
  const [origin] = /^\w+:\/\/[^/]+/.exec(asked.url);
  const signedOut = asked.websocket ? 401 : 302;
  // Such a Host makes no URL to come back to.
  if (!URL.canParse(origin)) return [[{}, signedOut]];
  const ask = ({ path, headers }) => send({ url: origin + path, sni: asked.sni, headers });
  const [staff, guest] = [await signIn(ask, pathOf('oidc'), { staff: 1 }), await signIn(ask, pathOf('oidc'))];
  const prolonged = staff.headers.cookie.replace(/(-expires=)\d/, '$19');
  return [[staff.headers], [{}, signedOut], [{ cookie: prolonged }, signedOut], [guest.headers, 403]];
}

const APIS: Record<string, Send> = {
  'an Ingress': (request) => portico.send(request),
  'an HTTPRoute': (request) =>
    portico.send({ ...request, port: request.url.startsWith('https') ? ports.https : ports.http }),
};

for (const [api, send] of Object.entries(APIS)) {
  describe(`on ${api}`, () => {
    for (const guard of GUARDS) {
      it(guard, async () => {
        const faults: string[] = [];
        const trials = Object.entries(HOSTS).flatMap(([kind, host]) =>
          Object.entries(ALL_WAYS).map(([name, way]) => ({
            title: `${kind} host, ${name}`,
            asked: way(host, pathOf(guard)),
          })),
        );
        await inParallel(8, trials, async ({ title, asked }) => {
          for (const [headers, refusal] of guard === 'jwt' ? tokenHolders() : await sessionHolders(send, asked)) {
            const response = await send({ ...asked, headers: { ...asked.headers, ...FORGED, ...headers } });
            const outcome = response.seen?.backend ?? response.status;
            // Gateways refuse dots behind an escaped slash outright.
            const expected = api === 'an HTTPRoute' && asked.url.includes('%2F..') ? 400 : (refusal ?? 'app');
            if (outcome !== expected) faults.push(`${title}: ${outcome}, not ${expected}`);
            faults.push(...internalHeadersIn(response).map((name) => `${title}: the client got ${name}`));
          }
        });
        assertNoneOf(faults);
      });
    }
  });
}

describe("a backend's X-Accel-Redirect", () => {
  const ask = ({ path, headers }) => portico.send({ url: `http://${HOSTS.exact}${path}`, headers });
  for (const guard of GUARDS) {
    it(`meets ${guard} again, with the credentials that the backend did not get`, async () => {
      const { headers } =
        guard === 'jwt' ? provider.bearer({ staff: 1 }) : await signIn(ask, pathOf(guard), { staff: 1 });
      const target = `${pathOf(guard)}/file`;
      const redirecting = { 'x-echo-header': `X-Accel-Redirect: ${target}` };
      assert.equal((await ask({ path: '/', headers: redirecting })).status, guard === 'jwt' ? 401 : 302);
      const before = app.seen.length;
      await ask({ path: pathOf(guard), headers: { ...headers, ...redirecting } });
      assert.deepEqual(
        app.seen.slice(before).map(({ path }) => path),
        [pathOf(guard), target],
      );
    });
  }
});

it('a sign-in has the scheme and the host that a trusted proxy names, and no stranger', async () => {
  const said = { 'x-forwarded-proto': 'https', 'x-forwarded-host': 'public.test' };
  const from =
    (address: string) =>
    ({ path, headers }) =>
      portico.send({ url: `http://${HOSTS.exact}${path}`, from: address, headers: { ...headers, ...said } });
  for (const [address, origin] of [
    [ADDRESSES.balancer, 'https://public.test'],
    [ADDRESSES.stranger, 'http://exact.test'],
  ]) {
    const { query } = await beginSignIn(from(address), pathOf('oidc'));
    assert.equal(query.get('redirect_uri'), `${origin}/oauth2/default/oidc/callback`);
    assert.equal((await callBack(from(address), pathOf('oidc'))).headers.location, origin + pathOf('oidc'));
    const signedOut = await from(address)({ path: '/oauth2/default/oidc/logout', headers: {} });
    assert.equal(signedOut.headers.location, `${origin}/`);
  }
});

it('the backend has got who the client is, and no credential or internal header', () => {
  assert.ok(app.seen.length > 0);
  for (const { headers } of app.seen) {
    const { 'x-user': user, 'x-team': team, authorization, cookie } = headers;
    assert.deepEqual([user, team, authorization, cookie], ['ada', undefined, undefined, undefined]);
    assert.deepEqual(internalHeadersIn({ headers }), []);
  }
});
