// The matrix of guards.test.ts for `jwt` and `oidc`: each kind of host, asked in each way, by both APIs.

import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import type { Request } from '../rig/client.ts';
import { FilePortico } from '../rig/files.ts';
import { freePorts } from '../rig/loopback.ts';
import { Issuer, MockProvider } from '../rig/tokens.ts';
import { ADDRESSES } from './guards/guards.ts';
import { CONFIG_FLAG, settings } from './guards/objects.ts';
import {
  APIS,
  assertGuardedInEveryWay,
  type Clients,
  guardedByPolicies,
  HOSTS,
  pathOf,
  type Send,
  senderBy,
} from './guards/policies.ts';
import { internalHeadersIn, startWitness } from './guards/world.ts';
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
const GUARDS = Object.keys(POLICIES);

let portico: FilePortico;
before(async () => {
  const objects = [
    ...app.objects,
    ...open.objects,
    clientSecretObject(),
    settings({ 'use-forwarded-headers': 'true', 'proxy-real-ip-cidr': ADDRESSES.balancer }),
    ...guardedByPolicies(POLICIES, ports),
  ];
  portico = await FilePortico.start({ 'all.yaml': objects }, [CONFIG_FLAG]);
});
after(() => portico.stop());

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

for (const api of APIS) {
  describe(`on ${api}`, () => {
    for (const guard of GUARDS) {
      it(guard, async () => {
        const send = senderBy(api, portico, ports);
        await assertGuardedInEveryWay(api, send, guard, async (asked) => {
          const clients = guard === 'jwt' ? tokenHolders() : await sessionHolders(send, asked);
          return clients.map(([headers, refusal]) => [{ ...FORGED, ...headers }, refusal]);
        });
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
