import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { configMapObject } from '../../rig/answers.ts';
import { authority, signed } from '../../rig/certificates.ts';
import { backendRef, filter, routeObject } from '../../rig/gateway-objects.ts';
import { namingPolicies } from '../../rig/route-policies.ts';
import { Issuer, inSeconds, MockProvider } from '../../rig/tokens.ts';
import {
  auth,
  BASIC,
  EXTERNAL,
  INSIDE,
  LOGIN,
  ONLY_INSIDE,
  OUTSIDE,
  PAGES,
  type Site,
  secretWith,
  setting,
  TOKEN,
} from '../route-policy/site.ts';
import { assertSteps, checking, GRPC, guardedBy } from '../route-policy/steps.ts';

const [ours, theirs] = [new Issuer('https://ours.test'), new Issuer('https://theirs.test')];
const impostor = new Issuer(ours.name);
const [remote, down, wordy, secure] = await Promise.all([
  MockProvider.start(),
  MockProvider.start(),
  MockProvider.start(),
  MockProvider.start(signed({ issuer: 'providers', subject: '/CN=localhost', names: ['localhost'] })),
]);
down.isDown = true;
wordy.padding = 300_000;
after(() => {
  for (const provider of [remote, down, wordy, secure]) provider.close();
});

const jwtOf = (more: object = {}, rest: object = {}) => ({ jwt: { providers: [ours.provider(more)], ...rest } });
const COPYING = { claimToHeaders: [{ claim: 'sub', header: 'X-User' }] };
const IN_HEADER = { extractFrom: { headers: [{ name: 'X-Jwt' }] } };
const withHeaders = (...all: { headers: object }[]) => ({
  headers: Object.assign({}, ...all.map((one) => one.headers)),
});

export function keyCases(site: Site): void {
  const under = (spec: object) => site.route(site.rule(spec));
  const byKeys = (issuer: Issuer, keys: object) => under({ jwt: { providers: [{ issuer: issuer.name, ...keys }] } });
  const byUrl = (provider: MockProvider, more = {}) =>
    byKeys(provider, { remoteJWKS: { uri: `${provider.name}/keys`, ...more } });
  const trusting = (name: string) => ({ caCertificateRef: { kind: 'ConfigMap', name } });
  site.objects.push(
    secretWith('keys', { jwks: ours.jwks }),
    configMapObject('default', 'keys', { jwks: theirs.jwks }),
    ...['providers', 'others'].map((name) => configMapObject('default', name, { 'ca.crt': authority(name).cert })),
  );

  checking(
    'admits only a valid token of the issuer, for the audience',
    under(jwtOf({ audiences: ['shop'] })),
    [ours.bearer({ aud: ['bank', 'shop'] }), 'app'],
    [{}, 401],
    [{ headers: { authorization: 'Bearer nonsense' } }, 401],
    [impostor.bearer({ aud: 'shop' }), 401],
    [ours.bearer({ aud: 'shop', iss: theirs.name }), 401],
    [ours.bearer({ aud: 'shop', exp: inSeconds(-120) }), 401],
    [ours.bearer({ aud: 'bank' }), 403],
    [{ path: `/?access_token=${ours.token({ aud: 'shop' })}` }, 401],
    [{ method: 'OPTIONS', headers: { origin: 'https://a.test', 'access-control-request-method': 'GET' } }, 401],
  );
  for (const [kind, issuer] of [
    ['Secret', ours],
    ['ConfigMap', theirs],
  ] as const) {
    const ask = byKeys(issuer, { localJWKS: { valueRef: { kind, name: 'keys' } } });
    checking(`takes keys from a ${kind}`, ask, [issuer.bearer(), 'app'], [impostor.bearer(), 401]);
  }
  checking('fetches keys', byUrl(remote), [remote.bearer(), 'app'], [new Issuer(remote.name).bearer(), 401]);
  checking('is closed while they cannot be had', byUrl(down), [down.bearer(), 503]);
  checking('verifies their server by a given CA', byUrl(secure, trusting('providers')), [secure.bearer(), 'app']);
  checking('is closed under another CA', byUrl(secure, trusting('others')), [secure.bearer(), 503]);
  checking('is closed under the public CAs', byUrl(secure), [secure.bearer(), 503]);
  checking('is closed by a key set that is too large', byUrl(wordy), [wordy.bearer(), 503]);
  checking('is closed by bad keys', byKeys(ours, { localJWKS: { inline: '{"keys":[{}]}' } }), [ours.bearer(), 500]);
}

export function claimCases(site: Site): void {
  const under = (spec: object) => site.route(site.rule(spec));
  const requiredClaims = [
    { name: 'realm.roles', values: ['admin', 'owner'] },
    { name: 'scope', values: ['write'] },
    { name: 'https://ours.test/team' },
  ];
  const fit = { realm: { roles: ['user', 'owner'] }, scope: 'read write', 'https://ours.test/team': 7 };
  checking(
    'requires claims',
    under(jwtOf({ requiredClaims })),
    [ours.bearer(fit), 'app'],
    [ours.bearer({ ...fit, realm: { roles: 'admin' } }), 'app'],
    [ours.bearer({ ...fit, realm: { roles: ['user', 'not admin'] } }), 403],
    [ours.bearer({ ...fit, realm: 'admin' }), 403],
    [ours.bearer({ ...fit, scope: 'rewrite' }), 403],
    [ours.bearer({ ...fit, 'https://ours.test/team': null }), 403],
  );

  const names = ['text', 'number', 'flag', 'list', 'object', 'broken', 'absent'];
  const claimToHeaders = names.map((claim) => ({ claim, header: `x-claim-${claim}` }));
  const copying = under({ ...jwtOf({ claimToHeaders }, { optional: true }), headerNames: 'AllowAny' });
  const spellings = names.flatMap((name) => [`X-Claim-${name}`, `x_claim-${name}`, `x.claim_${name}`]);
  const forged = { headers: Object.fromEntries(spellings.map((name) => [name, ['forged', 'again']])) };
  const claimsSeenWith = async (request: object) =>
    Object.entries((await copying(request)).seen.headers).filter(([name]) => name.includes('claim'));
  it('copies claims to headers, which no client can forge', async () => {
    const claims = {
      text: '%REQ(a)%',
      number: 12_345_678_901,
      flag: false,
      list: ['a', 1],
      object: { a: 1 },
      broken: 'a\r\nb: c',
    };
    assert.deepEqual(await claimsSeenWith(withHeaders(forged, ours.bearer(claims))), [
      ['x-claim-text', '%REQ(a)%'],
      ['x-claim-number', '12345678901'],
      ['x-claim-flag', 'false'],
      ['x-claim-list', 'a,1'],
    ]);
    assert.deepEqual(await claimsSeenWith(forged), []);
  });
  const refusing = under({
    ...jwtOf({ claimToHeaders }),
    ...ONLY_INSIDE,
    headerNames: 'AllowAny',
    errorPages: { statuses: [401, 403], backendRef: PAGES },
  });
  it('lets no client forge them for an error page', async () => {
    for (const from of [INSIDE, OUTSIDE]) {
      const { seen } = await refusing({ ...forged, from });
      assert.equal(seen.backend, 'pages');
      assert.doesNotMatch(JSON.stringify(seen.headers), /forged/);
    }
  });
  checking('refuses a bad token where none is needed', copying, [{}, 'app'], [impostor.bearer(), 401]);
}

export function tokenCases(site: Site): void {
  const under = (spec: object, more = {}) => site.route(site.rule(spec, more));
  const extractFrom = { headers: [{ name: 'X-Jwt', valuePrefix: 'jwt=' }], cookies: ['jwt'], params: ['jwt'] };
  const elsewhere = under(jwtOf({ extractFrom }));
  it('takes the token from where it is told, and keeps it from the backend', async () => {
    const token = ours.token();
    await assertSteps(elsewhere, [
      [ours.bearer(), 401],
      [{ path: `/?jwt=${token}` }, 'app'],
    ]);
    const { seen } = await elsewhere({ headers: { 'x-jwt': `jwt=${token}`, cookie: `a=1; jwt=${token}; b=2` } });
    assert.deepEqual([seen.headers['x-jwt'], seen.headers.cookie], [undefined, 'a=1; b=2']);
  });

  const forwarding = under({ jwt: { providers: [ours.provider(), theirs.provider(IN_HEADER)], forwardToken: true } });
  it('forwards only the token that it has verified', async () => {
    const bearer = ours.bearer();
    assert.equal((await forwarding(bearer)).seen.headers.authorization, bearer.headers.authorization);
    const { seen } = await forwarding(withHeaders(impostor.bearer(), { headers: { 'x-jwt': theirs.token() } }));
    assert.deepEqual([seen.headers.authorization, 'x-jwt' in seen.headers], [undefined, true]);
  });

  const keeping = under(jwtOf());
  it('takes the scheme in small letters or capitals', async () => {
    const [good, forged] = [ours.token(), impostor.token()];
    for (const scheme of ['bearer', 'BEARER']) {
      const headers = { authorization: `${scheme} ${good}` };
      assert.equal((await forwarding({ headers })).seen.headers.authorization, headers.authorization);
      assert.equal((await keeping({ headers })).seen.headers.authorization, undefined);
      assert.equal((await forwarding({ headers: { authorization: `${scheme} ${forged}` } })).status, 401);
      const both = await forwarding({ headers: { authorization: `${scheme} ${forged} Bearer ${good}` } });
      assert.equal(both.seen?.headers.authorization, undefined);
    }
  });

  const unspaced = { extractFrom: { headers: [{ name: 'authorization', valuePrefix: 'EY' }] } };
  const exactly = under(jwtOf(unspaced, { forwardToken: true }));
  it('takes a prefix without a space only as it is spelt, since a token may hold its letters', async () => {
    // Every token begins with "ey".
    const authorization = `EY ${ours.token()}`;
    assert.equal((await exactly({ headers: { authorization } })).seen?.headers.authorization, authorization);
    const { seen } = await exactly({ headers: { authorization: `eYunverifiedEY${ours.token()}` } });
    assert.deepEqual([seen?.backend, seen?.headers.authorization], ['app', undefined]);
  });

  const headers = [{ name: 'authorization', valuePrefix: 'Bearer ' }, { name: 'x-jwt' }];
  const everywhere = under({
    ...jwtOf({ extractFrom: { headers, cookies: ['jwt'] } }, { forwardToken: true, optional: true }),
    headerNames: 'AllowAny',
  });
  it('forwards no forged token beside a valid one, in a spelling that only a backend reads', async () => {
    const [good, forged] = [ours.token(), impostor.token()];
    for (const sent of [
      { authorization: `beaRer ${forged} Bearer ${good}` },
      { authorization: `beaRer ${forged}`, 'x-jwt': good },
      { authorization: `Bearer\t${forged}` },
      { 'x-jwt': good, x_jwt: forged },
      { cookie: `jwt=${good}; jwt=${forged}` },
      { cookie: `a=1;\tjwt=${forged}`, 'x-jwt': good },
    ]) {
      const { seen } = await everywhere({ headers: sent });
      assert.ok(!JSON.stringify(seen.headers).includes(forged), JSON.stringify(sent));
    }
    const { seen } = await everywhere({ headers: { authorization: 'Own', 'x-jwt': good, cookie: `jwt=${good}` } });
    assert.deepEqual(
      [seen.headers.authorization, seen.headers['x-jwt'], seen.headers.cookie],
      ['Own', good, `jwt=${good}`],
    );
  });

  it('refuses a forged token after "bearer", also where none is needed or a valid one comes too', async () => {
    const [good, forged] = [ours.token(), impostor.token()];
    await assertSteps(everywhere, [
      [{ headers: { authorization: `bearer ${forged}` } }, 401],
      [{ headers: { authorization: `bearer ${forged} Bearer ${good}` } }, 401],
      [{ headers: { authorization: `bearer ${forged}`, 'x-jwt': good } }, 401],
    ]);
  });

  const inQuery = under(jwtOf({ extractFrom: { headers, params: ['jwt'] } }, { forwardToken: true }));
  it('refuses two tokens if one is in the query, where it cannot be withheld', async () => {
    const [good, forged] = [ours.token(), impostor.token()];
    await assertSteps(inQuery, [
      [{ path: `/?jwt=${good}` }, 'app'],
      [{ path: `/?jwt=${good}`, headers: { 'x-jwt': good } }, 'app'],
      [{ path: `/?jwt=${good}`, headers: { 'x-jwt': forged } }, 401],
      [{ path: `/?%6awt=${forged}`, headers: { 'x-jwt': good } }, 401],
      [{ path: `/?jwt=${good}&jwt=${forged}` }, 401],
    ]);
  });

  const withPages = under({ ...jwtOf(), errorPages: { statuses: [401], backendRef: PAGES } });
  it('challenges, also with an error page', async () => {
    const { status, seen, headers } = await withPages();
    assert.deepEqual([status, seen.backend], [401, 'pages']);
    assert.match(headers['www-authenticate'], /^Bearer/);
  });
  checking(
    'leaves preflights to a CORS filter',
    under(jwtOf(), { filters: [filter('CORS', { allowOrigins: ['*'] })] }),
    [{ method: 'OPTIONS', headers: { origin: 'https://a.test', 'access-control-request-method': 'GET' } }, 204],
    [{ headers: { origin: 'https://a.test' } }, 401],
  );

  const name = site.newName();
  const policy = site.policy(jwtOf({ requiredClaims: [{ name: 'rpc' }] }));
  const rules = [{ ...namingPolicies(policy), backendRefs: [backendRef('rpc')] }];
  site.objects.push(routeObject('GRPCRoute', name, { parents: 'edge', hostnames: [`${name}.test`], rules }));
  checking(
    'refuses gRPC in its own terms',
    site.asking(`${name}.test`, GRPC),
    [{}, 'grpc 16'],
    [ours.bearer(), 'grpc 7'],
    [ours.bearer({ rpc: true }), 'rpc'],
  );
}

export function combinedCases(site: Site): void {
  const inHeader = { headers: { 'x-jwt': ours.token() } };
  const all = site.route(site.rule({ ...jwtOf({ ...IN_HEADER, ...COPYING }), ...ONLY_INSIDE, ...BASIC, ...EXTERNAL }));
  it('holds beside the other guards, and tells the auth service', async () => {
    const whole = { from: INSIDE, ...LOGIN, ...withHeaders(TOKEN, inHeader) };
    await assertSteps(all, [
      [{ ...whole, from: undefined }, 403],
      [{ ...whole, login: undefined }, 401],
      [{ ...whole, ...TOKEN }, 401],
      [{ ...whole, ...inHeader }, 401],
      [whole, 'app'],
    ]);
    assert.equal(auth.echo.last.headers['x-user'], 'ada');
  });

  const cache = { key: 'all', lifetimes: [{ duration: '1h' }] };
  const claimToHeaders = ['sub', 'team'].map((claim) => ({ claim, header: `x-${claim}` }));
  const cached = site.route(
    site.rule({ ...jwtOf({ claimToHeaders }), externalAuth: { ...EXTERNAL.externalAuth, cache } }),
  );
  it("does not take an auth service's answer about one user for another", async () => {
    // Each worker thread has a cache of its own.
    for (let round = 0; round < 8; round++) {
      await assertSteps(cached, [
        [withHeaders(TOKEN, ours.bearer({ sub: 'ada', team: 'of ops' })), 'app'],
        [ours.bearer({ sub: 'eve', team: 'of ops' }), 401],
        [ours.bearer({ sub: 'ada of', team: 'ops' }), 401],
      ]);
    }
  });

  const platform = guardedBy(
    site,
    jwtOf({ claimToHeaders: [{ claim: 'team', header: 'x-team' }] }),
    site.rule({
      jwt: { providers: [theirs.provider({ ...IN_HEADER, claimToHeaders: [{ claim: 'sub', header: 'x_team' }] })] },
    }),
    site.rule(jwtOf({ requiredClaims: [{ name: 'admin' }] }, { forwardToken: true }), {}, '/admin'),
    site.rule({ jwt: { providers: [impostor.provider()], optional: true } }, {}, '/impostor'),
    site.rule({ ...EXTERNAL, admit: 'AnyGuard', addresses: { allow: [INSIDE] } }, {}, '/any'),
    site.rule({ errorPages: { statuses: [401], backendRef: PAGES } }, {}, '/pages'),
    site.rule({ responseHeaders: [setting('x-seen', '%{looseHeader.Authorization}')] }, {}, '/prying'),
  );
  const ofTenant = { headers: { 'x-jwt': theirs.token() } };
  checking(
    "holds both a Gateway's and a rule's",
    platform,
    [ours.bearer(), 401],
    [ofTenant, 401],
    [withHeaders(ours.bearer(), ofTenant), 'app'],
    [{ path: '/admin', ...ours.bearer() }, 403],
    [{ path: '/impostor', ...impostor.bearer() }, 401],
    [{ path: '/impostor' }, 401],
    [{ path: '/any', from: INSIDE }, 401],
    [{ path: '/pages' }, 401],
    [{ path: '/prying', ...ours.bearer() }, 500],
  );
  it("keeps a Gateway's token and headers from a rule", async () => {
    const { headers } = (await platform(withHeaders(ours.bearer(), ofTenant))).seen;
    assert.deepEqual([headers['x-team'], headers.x_team], [undefined, undefined]);
    assert.equal(
      (await platform({ path: '/admin', ...ours.bearer({ admin: 1 }) })).seen.headers.authorization,
      undefined,
    );
    await assertSteps(platform, [[{ path: '/any', ...withHeaders(ours.bearer(), TOKEN) }, 'app']]);
    assert.equal(auth.echo.last.headers.authorization, undefined);
  });
}
