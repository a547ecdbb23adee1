import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { configMapObject } from '../../rig/answers.ts';
import { authority, signed } from '../../rig/certificates.ts';
import { routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import { namingPolicies, policyObject } from '../../rig/route-policies.ts';
import { CLIENT_SECRET, MockProvider } from '../../rig/tokens.ts';
import { until } from '../../rig/wait.ts';
import {
  type Ask,
  BASIC,
  INSIDE,
  LOGIN,
  ONLY_INSIDE,
  outcomeOf,
  PAGES,
  type Site,
  setting,
} from '../route-policy/site.ts';
import { assertSteps, GRPC, guardedBy } from '../route-policy/steps.ts';
import { beginSignIn, callBack, clientSecretObject, cookiesOf, oidcAt, signIn } from './session.ts';

const [provider, late, rotating, secure] = await Promise.all([
  MockProvider.start(),
  MockProvider.start(),
  MockProvider.start(),
  MockProvider.start(signed({ issuer: 'providers', subject: '/CN=localhost', names: ['localhost'] })),
]);
late.isDown = true;
after(() => {
  for (const one of [provider, late, rotating, secure]) one.close();
});

const COPYING = { claimToHeaders: [{ claim: 'sub', header: 'x-user' }] };

export function sessionCases(site: Site): void {
  site.objects.push(clientSecretObject());
  const under = (more: object, others = {}, path = '/') =>
    site.route(site.rule({ ...oidcAt(provider, more), ...others }, {}, path));

  const app = under(
    { ...COPYING, scopes: ['email'], requiredClaims: [{ name: 'groups', values: ['staff'] }] },
    {},
    '/app',
  );
  it('signs in on a host whose rule has another path, and leads back', async () => {
    const { query } = await beginSignIn(app, '/app');
    assert.deepEqual([query.get('scope'), query.get('code_challenge_method')], ['openid email', 'S256']);
    const response = await callBack(app, '/app/a?b=c', { groups: ['staff'] });
    assert.match(response.headers.location, /^http:\/\/case-\d+\.test\/app\/a\?b=c$/);
    const cookie = `own=1; ${cookiesOf(response)}`;
    const { headers } = (await app({ path: '/app', headers: { cookie, 'x-user': 'forged', authorization: 'Own' } }))
      .seen;
    assert.deepEqual([headers['x-user'], headers.cookie, headers.authorization], ['ada', 'own=1', 'Own']);
    await assertSteps(app, [[{ path: '/elsewhere', headers: { cookie } }, 404]]);
  });
  it('goes by the claims of the ID token, which must be for this client', async () => {
    for (const claims of [{ groups: ['guests'] }, { groups: ['staff'], aud: 'bank' }]) {
      await assertSteps(app, [[{ path: '/app', ...(await signIn(app, '/app', claims)) }, 403]]);
    }
  });
  it('holds a token that is too large for one cookie', async () => {
    const session = await signIn(app, '/app', { groups: ['staff', 'x'.repeat(6000)] });
    assert.ok(session.headers.cookie.split('; ').every((cookie) => cookie.length < 4096));
    const { headers } = (await app({ path: '/app', ...session })).seen;
    assert.deepEqual([headers['x-user'], headers.cookie], ['ada', undefined]);
  });
  it('redirects only what can follow', () =>
    assertSteps(app, [
      [{ path: '/app', headers: { 'sec-fetch-dest': 'document' } }, 302],
      [{ path: '/app', headers: { 'sec-fetch-dest': 'empty' } }, 401],
      [{ path: '/app', websocket: true }, 401],
      [{ path: '/app', ...GRPC }, 'grpc 16'],
    ]));
  it('leads back to no other site, whatever the state says', async () => {
    for (const url of ['https://evil.test/', 'http://case-1.test.evil.test/', 'http://case-1.test:1@evil.test/']) {
      const misleading = (state: string) => {
        const fields = JSON.parse(Buffer.from(state, 'base64url').toString());
        return Buffer.from(JSON.stringify({ ...fields, url })).toString('base64url');
      };
      assert.equal((await callBack(app, '/app', {}, misleading)).headers.location ?? '/', '/', url);
    }
  });

  const forwarding = under(
    { forwardAccessToken: true, forwardIDToken: { header: 'X-Id-Token' }, clientAuthentication: 'Post' },
    { headerNames: 'AllowAny' },
  );
  it("gives the backend the tokens, in place of the client's own", async () => {
    const forged = { authorization: 'Bearer forged', 'x-id-token': ['forged', 'again'], x_id_token: 'forged' };
    const { headers } = (await forwarding({ headers: { ...(await signIn(forwarding)).headers, ...forged } })).seen;
    assert.deepEqual([headers.authorization, headers.x_id_token], ['Bearer the-access-token', undefined]);
    assert.match(headers['x-id-token'], /^eyJ[-\w.]+$/);
  });

  const [first, second] = [site.policy(oidcAt(provider)), site.policy(oidcAt(provider))];
  const twoPolicies = site.route(
    ruleTo('app', '/a', namingPolicies(first)),
    ruleTo('app', '/b', namingPolicies(second)),
  );
  const otherHost = site.route(ruleTo('app', '/a', namingPolicies(first)));
  it('opens no other policy or host with a session', async () => {
    const [ofA, ofB] = [await signIn(twoPolicies, '/a'), await signIn(twoPolicies, '/b')];
    const prefixIn = ({ headers }) => /portico-oidc-\w+/.exec(headers.cookie)[0];
    const renamed = { headers: { cookie: ofA.headers.cookie.replaceAll(prefixIn(ofA), prefixIn(ofB)) } };
    await assertSteps(twoPolicies, [
      [{ path: '/a', ...ofA }, 'app'],
      [{ path: '/b', ...ofB }, 'app'],
      [{ path: '/b', ...ofA }, 302],
      [{ path: '/b', ...renamed }, 302],
    ]);
    await assertSteps(otherHost, [[{ path: '/a', ...ofA }, 302]]);
  });
  it('signs out', async () => {
    const response = await twoPolicies({
      path: `/oauth2/default/${first}/logout`,
      ...(await signIn(twoPolicies, '/a')),
    });
    assert.deepEqual([response.status, cookiesOf(response)], [302, '']);
    assert.ok(response.headers['set-cookie'].some((cookie) => cookie.includes('-hmac=deleted')));
  });

  const all = under({ redirectURL: '/back' }, { ...ONLY_INSIDE, ...BASIC });
  it('holds beside the other guards, and keeps the address list on its callback', async () => {
    const session = await signIn((request) => all({ ...request, from: INSIDE }));
    await assertSteps(all, [
      [{ ...session, ...LOGIN }, 403],
      [{ path: '/back' }, 403],
      [{ path: '/back', from: INSIDE }, 401],
      [{ ...session, from: INSIDE }, 401],
      [{ ...LOGIN, from: INSIDE }, 302],
      [{ ...session, ...LOGIN, from: INSIDE }, 'app'],
    ]);
  });

  const ofAdmins = {
    issuer: provider.name,
    remoteJWKS: { uri: provider.endpoints.jwksURI },
    extractFrom: { headers: [{ name: 'x-id' }] },
  };
  const platform = guardedBy(
    site,
    oidcAt(provider, { ...COPYING, forwardIDToken: { header: 'x-id' } }),
    ruleTo('app'),
    site.rule({ jwt: { providers: [{ ...ofAdmins, requiredClaims: [{ name: 'admin' }] }] } }, {}, '/admin'),
    site.rule(oidcAt(provider), {}, '/own'),
    site.rule({ responseHeaders: [setting('x-seen', '%{header.cookie}')] }, {}, '/prying'),
  );
  it("holds as a Gateway's, under which a rule may ask for more", async () => {
    await assertSteps(platform, [
      [{ path: '/admin', ...(await signIn(platform)) }, 403],
      [{ path: '/admin', ...(await signIn(platform, '/', { admin: true })) }, 'app'],
      [{ path: '/admin', headers: { 'x-id': provider.token({ admin: true }) } }, 302],
      [{ path: '/own' }, 500],
      [{ path: '/prying' }, 500],
    ]);
  });

  const withPages = (...statuses: number[]) => ({ errorPages: { statuses, backendRef: PAGES } });
  const tenants = guardedBy(
    site,
    oidcAt(provider, COPYING),
    site.rule({ requestHeaders: [setting('x-seen', '%{header.X-Portico-Id-Token}')] }, {}, '/prying'),
    site.rule({ ...withPages(418), respond: { status: 418 } }, { backendRefs: undefined }),
  );
  const pagesOwn = under({ ...COPYING, forwardAccessToken: true }, withPages(403));
  it("keeps a Gateway's ID token from a rule", async () => {
    const session = await signIn(tenants);
    const { seen } = await tenants(session);
    assert.equal(seen.backend, 'pages');
    assert.doesNotMatch(JSON.stringify(seen.headers), /eyJ|portico-oidc/);
    await assertSteps(tenants, [[{ path: '/prying', ...session }, 500]]);
  });
  it('gives an error page nothing of the session', async () => {
    const { cookie } = (await signIn(pagesOwn, '/', { aud: 'bank' })).headers;
    const { seen } = await pagesOwn({ headers: { cookie: `own=1; ${cookie}` } });
    assert.deepEqual([seen.backend, seen.headers.cookie, seen.headers.authorization], ['pages', 'own=1', undefined]);
  });
}

export function changeCases(site: Site): void {
  const becomes = (ask: Ask, outcome: number | string, request = {}) =>
    until(20_000, () => assertSteps(ask, [[request, outcome]]), 20);

  // First, since the waits below spend the error log's allowance.
  site.objects.push(clientSecretObject('wrong', { 'client-secret': 'wrong' }));
  const refused = site.route(site.rule(oidcAt(provider, { clientSecret: { name: 'wrong' } })));
  it('fails the callback and says so, if the provider gives no tokens', async () => {
    assert.equal((await callBack(refused)).status, 503);
    await until(20_000, () =>
      assert.match(site.portico.program.stderr(), /Failed to get access token: response code: 503, client/),
    );
  });

  it('says why a callback without its cookies is refused, and keeps its code out of the log', async () => {
    const { query } = await beginSignIn(refused, '/');
    const path = `${new URL(query.get('redirect_uri')).pathname}?code=the-code&state=${query.get('state')}`;
    await assertSteps(refused, [[{ path }, 401]]);
    await until(20_000, () => assert.match(site.portico.program.stderr(), /its cookies have not come back/));
    assert.doesNotMatch(site.portico.program.stderr(), /the-code/);
  });

  const waiting = site.route(site.rule(oidcAt(late)), ruleTo('other', '/open'));
  it('is closed until its provider answers, which holds up nothing else', async () => {
    await assertSteps(waiting, [
      [{}, 500],
      [{ path: '/open' }, 'other'],
    ]);
    await until(20_000, () => assert.ok(site.portico.logs().some(({ msg }) => /could not get/.test(msg))));
    late.isDown = false;
    await becomes(waiting, 302);
  });

  site.objects.push(configMapObject('default', 'provider-ca', { 'ca.crt': authority('providers').cert }));
  const caCertificateRef = { kind: 'ConfigMap', name: 'provider-ca' };
  const trusting = site.route(
    site.rule(oidcAt(secure, { ...COPYING, provider: { issuer: secure.name, caCertificateRef } })),
  );
  const distrusting = site.route(site.rule(oidcAt(secure)));
  it("verifies the provider's certificate", async () => {
    await assertSteps(trusting, [[await signIn(trusting), 'app']]);
    await assertSteps(distrusting, [[{}, 500]]);
  });

  const added = site.asking('added.test');
  const secretOf = (secret: string) =>
    clientSecretObject('added', { 'client-secret': secret, 'cookie-secret': 'k'.repeat(32) });
  it('takes a Secret that comes after the route, and a new one without a failure', async () => {
    const rules = [ruleTo('app', '/', namingPolicies('added')), ruleTo('other', '/open')];
    site.portico.write('added.yaml', [
      policyObject('added', oidcAt(rotating, { clientSecret: { name: 'added' } })),
      routeObject('HTTPRoute', 'added', { parents: 'edge', hostnames: ['added.test'], rules }),
    ]);
    await becomes(added, 500);
    await assertSteps(added, [[{ path: '/open' }, 'other']]);
    site.portico.write('secret.yaml', [secretOf(CLIENT_SECRET)]);
    const session = await signIn(added);

    rotating.clientSecret = 'the-next-secret';
    site.portico.write('secret.yaml', [secretOf(rotating.clientSecret)]);
    const outcomes = new Set();
    await until(
      20_000,
      async () => {
        outcomes.add(outcomeOf(await added(session)));
        await signIn(added);
      },
      5,
    );
    assert.deepEqual([...outcomes], ['app']);
    assert.doesNotMatch(site.portico.program.stderr(), /the-next-secret|the-secret-of/);
  });

  const guarded = site.asking('guarded.test');
  const guardWith = (policy: string) =>
    site.portico.write('guarded.yaml', [
      policyObject(policy, oidcAt(provider, { provider: provider.endpoints })),
      routeObject('HTTPRoute', 'guarded', {
        parents: 'edge',
        hostnames: ['guarded.test'],
        rules: [ruleTo('app', '/', namingPolicies(policy))],
      }),
    ]);
  it('fails no request while a route takes up a new sign-in', async () => {
    guardWith('first');
    await beginSignIn(guarded, '/');
    const statuses = new Set();
    for (const policy of ['a', 'b', 'c', 'd', 'e', 'f']) {
      const leadsToPolicy = async () => {
        const { status, headers } = await guarded();
        statuses.add(status);
        assert.match(decodeURIComponent(headers.location), new RegExp(`/default/${policy}/callback`));
      };
      guardWith(policy);
      await Promise.all(Array.from({ length: 16 }, () => until(20_000, leadsToPolicy, 0)));
    }
    assert.deepEqual([...statuses], [302]);
  });
}
