// The guards of RoutePolicies through a real Envoy, by each way of attaching one.

import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import {
  backendRef,
  FROM_ALL,
  filter,
  gatewayApiObject,
  listener,
  listenerSet,
  parentRef,
  routeObject,
  ruleTo,
} from '../rig/gateway-objects.ts';
import { ingressObject } from '../rig/objects.ts';
import { annotatedWith, namingPolicies, policyObject, policyTarget } from '../rig/route-policies.ts';
import { lackingFirewall } from '../rig/tools.ts';
import { until } from '../rig/wait.ts';
import { oddValueCases } from './route-policy/odd-values.ts';
import {
  type Ask,
  auth,
  BASIC,
  BY_CERTIFICATE,
  CERTIFIED,
  EXTERNAL,
  hashOf,
  INSIDE,
  LOGIN,
  ONLY_INSIDE,
  OUTSIDE,
  outcomeOf,
  Site,
  secretWith,
  staff,
  TOKEN,
  urlOf,
} from './route-policy/site.ts';
import { assertSteps, checking, GRPC, guardedBy, type Step } from './route-policy/steps.ts';

const [ownSite, sharedSite] = [await Site.planned('own'), await Site.planned('shared')];

const GRPC_STATUSES = { 400: 13, 401: 16, 403: 7, 429: 14, 500: 2, 503: 14 };
const hourly = (requests: number, more = {}) => ({ rateLimit: { limits: [{ requests, per: 'Hour' }], ...more } });
const pagesFor = (...statuses: number[]) => ({ errorPages: { statuses, backendRef: { name: 'pages', port: 80 } } });
const BELIEVING_ALL = { clientAddress: { trustedProxies: ['0.0.0.0/0'] } };
const CLAIMING_INSIDE = { from: OUTSIDE, headers: { 'x-forwarded-for': INSIDE, 'x-real-ip': INSIDE } };

interface Way {
  /** A new host with the policies of these names. */
  attach(...policies: string[]): Ask;
  /** What an HTTPRoute's outcome is here. */
  spell(outcome: Step[1]): Step[1];
  closed: number;
  limited: number;
}

function byHttpRoute(site: Site, limited: number): Way {
  const attach = (...names: string[]) => site.route(ruleTo('app', '/', namingPolicies(...names)));
  return { attach, spell: (outcome) => outcome, closed: 500, limited };
}

function byGrpcRoute(site: Site): Way {
  const attach = (...names: string[]) => {
    const name = site.newName();
    const rules = [{ ...namingPolicies(...names), backendRefs: [backendRef('rpc')] }];
    site.objects.push(routeObject('GRPCRoute', name, { parents: 'edge', hostnames: [`${name}.test`], rules }));
    return site.asking(`${name}.test`, GRPC);
  };
  const spell = (outcome) => (outcome === 'app' ? 'rpc' : `grpc ${GRPC_STATUSES[outcome]}`);
  return { attach, spell, closed: 503, limited: 429 };
}

function byAnnotation(site: Site): Way {
  const attach = (...names: string[]) => {
    const name = site.newName();
    site.objects.push(annotatedWith(ingressObject({ name, host: `${name}.test`, service: 'app' }), names.join(', ')));
    return site.asking(`${name}.test`);
  };
  return { attach, spell: (outcome) => outcome, closed: 503, limited: 503 };
}

function guardCases(site: Site, { attach, spell, closed, limited }: Way): void {
  const under = (...specs: object[]) => attach(...specs.map((spec) => site.policy(spec)));
  const check = (title: string, ask: Ask, ...steps: Step[]) =>
    checking(title, ask, ...steps.map(([request, outcome]): Step => [request, spell(outcome)]));

  check(
    'goes by the lists of addresses',
    under({ addresses: { allow: ['127.0.1.0/24'], deny: ['127.0.1.2'], block: ['127.0.1.3/32'] } }),
    [{ from: INSIDE }, 'app'],
    [{ from: '127.0.1.2' }, 403],
    [{ from: '127.0.1.3' }, 403],
    [CLAIMING_INSIDE, 403],
  );
  check(
    'believes only a trusted proxy about the client',
    under({ ...ONLY_INSIDE, clientAddress: { trustedProxies: [OUTSIDE] } }),
    [CLAIMING_INSIDE, 'app'],
    [{ ...CLAIMING_INSIDE, from: '127.0.3.1' }, 403],
    [{ from: OUTSIDE, headers: { 'x-forwarded-for': `${INSIDE}, ${OUTSIDE}` } }, 'app'],
    [{ from: OUTSIDE, headers: { 'x-forwarded-for': `${INSIDE}, 127.0.3.1` } }, 403],
  );
  check(
    'takes the last entry of a named header',
    under({ ...ONLY_INSIDE, clientAddress: { trustedProxies: [OUTSIDE], header: 'CDN-Client', onlyLastEntry: true } }),
    [{ from: OUTSIDE, headers: { 'cdn-client': INSIDE } }, 'app'],
    [{ from: OUTSIDE, headers: { 'cdn-client': `${INSIDE}, ${OUTSIDE}` } }, 403],
    [CLAIMING_INSIDE, 403],
  );
  if (!lackingFirewall()) {
    const attack = { path: '/?q=%3Cscript%3Ealert(1)%3C/script%3E' };
    const rules = 'SecRule REMOTE_ADDR "@ipMatch 127.0.2.0/24" "id:1,deny"';
    const anyType = 'SecRuleRemoveById 920420';
    check(
      'holds to the firewall of every policy',
      under({ firewall: { mode: 'Block', coreRuleSet: true, rules: anyType } }, { firewall: { mode: 'Block', rules } }),
      [{}, 'app'],
      [attack, 403],
      [CLAIMING_INSIDE, 403],
    );
    check('only detects by default', under({ firewall: { coreRuleSet: true } }), [attack, 'app']);
  }
  check('asks for a password', under(BASIC), [{}, 401], [{ login: 'ada:wrong' }, 401], [LOGIN, 'app']);
  check(
    'asks an auth service',
    under(EXTERNAL),
    [{}, 401],
    [TOKEN, 'app'],
    [{ headers: { ...TOKEN.headers, 'x-echo-status': 403 } }, 403],
    [{ headers: { ...TOKEN.headers, 'x-echo-status': 404 } }, 500],
  );
  check(
    'admits by any guard, but for a blocked client',
    under({ ...BASIC, ...EXTERNAL, admit: 'AnyGuard', addresses: { allow: [INSIDE], block: ['127.0.3.1'] } }),
    [{}, 401],
    [{ from: INSIDE }, 'app'],
    [LOGIN, 'app'],
    [TOKEN, 'app'],
    [{ ...LOGIN, from: '127.0.3.1' }, 403],
  );
  check(
    'holds to the guards of every policy',
    under(ONLY_INSIDE, BASIC, EXTERNAL),
    [{ ...LOGIN, ...TOKEN }, 403],
    [{ from: INSIDE, ...TOKEN }, 401],
    [{ from: INSIDE, ...LOGIN }, 401],
    [{ from: INSIDE, ...LOGIN, ...TOKEN }, 'app'],
  );
  check(
    'limits the rate of each client that is not exempt',
    under(hourly(1, { exempt: [INSIDE] })),
    [{}, 'app'],
    [{}, limited],
    [{ from: OUTSIDE }, 'app'],
    [{ from: INSIDE }, 'app'],
    [{ from: INSIDE }, 'app'],
  );
  const broken = {
    'is missing': attach('absent'),
    'has a bad range': under({ addresses: { allow: ['10.0.0.0/99'] } }),
    'lacks its Secret': under({ basicAuth: { secretRef: { name: 'absent' } } }),
    'has rules that do not compile': under({ firewall: { mode: 'Block', rules: 'SecRule ARGZ a id:1' } }),
    'lacks a grant': under({ basicAuth: { secretRef: { name: 'users', namespace: 'vault' } } }),
    'is broken, beside a sound one': under({ responseRate: '1Mi' }, { externalAuth: { url: 'http://%{host}/' } }),
  };
  for (const [fault, ask] of Object.entries(broken)) check(`is closed if a policy ${fault}`, ask, [LOGIN, closed]);
}

const VAULT = secretWith('vault/users', { auth: `ada:${hashOf('secret')}\n` });

function certificateCases(site: Site): void {
  const checked = (more: object) => site.rule({ clientCertificate: { ...BY_CERTIFICATE.clientCertificate, ...more } });
  const secure = { secure: true };
  const [known, foreign] = [CERTIFIED, { clientCert: { issuer: 'others', subject: '/CN=ada' } }].map((client) => ({
    ...client,
    ...secure,
  }));
  const required = site.route(checked({ sendsCertificate: true }), ruleTo('other', '/open'));
  checking(
    'requires a certificate on the rule that names the policy',
    required,
    [known, 'app'],
    [foreign, 400],
    [secure, 400],
    [{}, 400],
    [{ ...known, sni: 'elsewhere.test' }, 421],
    [{ ...secure, path: '/open' }, 'other'],
    [{ ...secure, path: '/open/../x' }, 400],
  );
  it('tells the backend about the certificate', async () => {
    const { headers } = (await required({ ...known, headers: { 'ssl-client-subject-dn': 'CN=root' } })).seen;
    assert.deepEqual([headers['ssl-client-verify'], headers['ssl-client-subject-dn']], ['SUCCESS', 'CN=ada']);
    assert.match(headers['ssl-client-cert'], /^-----BEGIN%20CERTIFICATE/);
  });
  checking('has an optional mode', site.route(checked({ mode: 'Optional' })), [secure, 'app'], [foreign, 400]);
  checking('has a mode without verifying', site.route(checked({ mode: 'Unverified' })), [foreign, 'app']);
  checking('may admit plain HTTP', site.route(checked({ admitsPlainHTTP: true })), [{}, 'app'], [secure, 400]);
  checking('may redirect a refusal', site.route(checked({ failureRedirect: 'https://help.test/%' })), [secure, 302]);
  checking(
    'tests the subject',
    site.route(checked({ subjectMatches: 'CN=ada$' })),
    [known, 'app'],
    [{ ...secure, clientCert: { issuer: 'clients', subject: '/CN=eve' } }, 403],
  );
}

/** The platform's policy targets a listener, and the tenant's is named by a rule. */
function platformCases(site: Site, limited: number): void {
  const anyGuard = { ...EXTERNAL, admit: 'AnyGuard', addresses: { allow: ['0.0.0.0/0'] } };
  const naming = (spec: object) => namingPolicies(site.policy(spec));

  checking(
    'keeps its addresses, whatever a rule does',
    guardedBy(
      site,
      ONLY_INSIDE,
      ruleTo('app'),
      site.rule(anyGuard, {}, '/any'),
      site.rule(BELIEVING_ALL, {}, '/source'),
      site.rule(pagesFor(403), {}, '/pages'),
      site.rule({ respond: { status: 200, body: 'open' } }, {}, '/respond'),
      site.rule({ fallback: { backendRef: { name: 'app', port: 80 } } }, { backendRefs: [backendRef('no')] }, '/fall'),
      ruleTo('app', '/side', { backendRefs: [backendRef('app', naming({ ...anyGuard, ...BELIEVING_ALL }))] }),
      ruleTo('app', '/cors', { filters: [filter('CORS', { allowOrigins: ['*'] })] }),
      ruleTo('app', '/away', { backendRefs: [], filters: [filter('RequestRedirect', { hostname: 'away.test' })] }),
    ),
    ...['/', '/any', '/source', '/pages', '/respond', '/fall', '/side', '/cors', '/away'].flatMap((path): Step[] => [
      [{ ...CLAIMING_INSIDE, path, headers: { ...CLAIMING_INSIDE.headers, origin: 'https://a.test' } }, 403],
      [{ from: INSIDE, path }, { '/respond': 200, '/away': 302 }[path] ?? 'app'],
    ]),
  );
  if (!lackingFirewall()) {
    const rules = 'SecRule REMOTE_ADDR "!@ipMatch 127.0.1.0/24" "id:1,deny,status:406"';
    const undoing = 'SecRuleRemoveById 1\nSecAction "id:2,allow,ctl:ruleEngine=Off"';
    checking(
      'keeps its firewall, whatever a rule does',
      guardedBy(
        site,
        { firewall: { mode: 'Block', rules } },
        site.rule({ firewall: { rules: undoing } }),
        site.rule(BELIEVING_ALL, {}, '/source'),
        site.rule(pagesFor(406), {}, '/pages'),
      ),
      ...['/', '/source', '/pages'].flatMap((path): Step[] => [
        [{ ...CLAIMING_INSIDE, path }, 406],
        [{ from: INSIDE, path }, 'app'],
      ]),
    );
  }
  checking(
    'keeps its login beside a rule with AnyGuard',
    guardedBy(site, BASIC, site.rule(anyGuard)),
    [TOKEN, 401],
    [LOGIN, 'app'],
  );
  checking(
    "does not lend its own AnyGuard to a rule's guards",
    guardedBy(site, { ...BASIC, ...ONLY_INSIDE, admit: 'AnyGuard' }, site.rule(EXTERNAL)),
    [{ from: INSIDE }, 401],
    [TOKEN, 401],
    [{ from: INSIDE, ...TOKEN }, 'app'],
    [{ ...LOGIN, ...TOKEN }, 'app'],
  );
  checking(
    "lets no request that it has not admitted reach a rule's error pages",
    guardedBy(
      site,
      EXTERNAL,
      site.rule({ ...pagesFor(401, 404, 413, 500), requestBody: { maxSize: '1' } }),
      site.rule(pagesFor(503), { backendRefs: [backendRef('empty')] }, '/empty'),
      site.rule(pagesFor(500), { backendRefs: [] }, '/none'),
    ),
    [{}, 401],
    [{ method: 'POST', bodyBytes: 2 }, 413],
    [{ headers: { ...TOKEN.headers, 'x-echo-status': 500 } }, 500],
    [{ path: '/empty' }, 503],
    [{ path: '/none' }, 401],
  );
  checking(
    "keeps its demand for certificates from a rule's error pages",
    guardedBy(site, BY_CERTIFICATE, site.rule(pagesFor(400))),
    [{}, 400],
  );
  checking("leaves a rule its pages for the backend's errors", guardedBy(site, BASIC, site.rule(pagesFor(404))), [
    { ...LOGIN, headers: { 'x-echo-status': 404 } },
    'pages',
  ]);
  checking(
    'counts requests once, whatever limits the rules add',
    guardedBy(
      site,
      hourly(2),
      ruleTo('app'),
      site.rule(hourly(100, { exempt: ['0.0.0.0/0'] }), {}, '/a'),
      site.rule({ ...hourly(100), ...BELIEVING_ALL, ...pagesFor(limited) }, {}, '/b'),
    ),
    [{ from: OUTSIDE }, 'app'],
    [{ from: OUTSIDE, path: '/a' }, 'app'],
    [{ from: OUTSIDE, path: '/a' }, limited],
    [{ ...CLAIMING_INSIDE, path: '/b' }, limited],
  );
  checking(
    'closes every route when it is broken',
    guardedBy(
      site,
      { basicAuth: { secretRef: { name: 'absent' } } },
      ruleTo('app'),
      site.rule(pagesFor(500), {}, '/pages'),
    ),
    [{}, 500],
    [{ path: '/pages' }, 500],
  );

  const tellsAuth = guardedBy(site, EXTERNAL, site.rule(BELIEVING_ALL));
  it('tells its auth service the real client', async () => {
    await tellsAuth(CLAIMING_INSIDE);
    assert.equal(auth.echo.last.headers['x-real-ip'], OUTSIDE);
  });
  const prying = guardedBy(
    site,
    { externalAuth: { url: urlOf(auth) } },
    site.rule({ requestHeaders: [{ action: 'Set', name: 'x-seen', value: '[%{authHeader.x-user}]' }] }),
  );
  it("keeps from a rule the headers of its auth service's answer that it does not copy", async () => {
    assert.equal((await prying(TOKEN)).seen.headers['x-seen'], '[]');
  });
  const twoServices = guardedBy(
    site,
    { externalAuth: { url: urlOf(staff), copiedHeaders: ['x-team'] } },
    site.rule({ externalAuth: { url: urlOf(auth), copiedHeaders: ['x-user'] } }),
  );
  it("asks its auth service and the rule's, and copies from both", async () => {
    await assertSteps(twoServices, [
      [TOKEN, 401],
      [{ headers: { 'x-badge': 'good' } }, 401],
    ]);
    const { headers } = (await twoServices({ headers: { ...TOKEN.headers, 'x-badge': 'good', 'x-team': 'x' } })).seen;
    assert.deepEqual([headers['x-team'], headers['x-user']], ['ops', 'ada']);
  });
}

for (const [title, newSite, limited] of [
  ["a Gateway's own fleet", ownSite, 429],
  ['the shared Gateway', sharedSite, 503],
] as const) {
  describe(title, () => {
    const site = newSite();
    site.objects.push(VAULT);
    describe('an HTTPRoute', () => guardCases(site, byHttpRoute(site, limited)));
    describe('a GRPCRoute', () => guardCases(site, byGrpcRoute(site)));
    if (newSite === sharedSite) describe('an Ingress', () => guardCases(site, byAnnotation(site)));
    if (newSite === sharedSite) oddValueCases(site);
    describe('client certificates', () => certificateCases(site));
    describe("the platform's policy", () => platformCases(site, limited));
  });
}

describe('a policy for a whole Gateway', () => {
  const site = ownSite();
  const targetRefs = [policyTarget('edge')];
  const grant = gatewayApiObject('ReferenceGrant', 'vault/policies', {
    from: [{ group: 'portico.dev', kind: 'RoutePolicy', namespace: 'default' }],
    to: [{ group: '', kind: 'Secret' }],
  });
  const fromTenant = (kind: string) => ({
    group: kind === 'HTTPRoute' ? targetRefs[0].group : 'portico.dev',
    kind,
    namespace: 'tenant',
  });
  const ofTenant = { name: 'app', namespace: 'default', port: 80 };
  site.policy({ ...ONLY_INSIDE, targetRefs });
  site.objects.push(
    VAULT,
    gatewayApiObject('ReferenceGrant', 'tenant', {
      from: ['HTTPRoute', 'RoutePolicy'].map(fromTenant),
      to: [{ group: '', kind: 'Service' }],
    }),
    listenerSet('tenant/own', 'default/edge', [
      listener('web', 'HTTP', site.ports.http, { hostname: 'set.test', ...FROM_ALL }),
    ]),
    policyObject('tenant/own', {
      targetRefs: [policyTarget('own', { kind: 'ListenerSet' })],
      ...BELIEVING_ALL,
      errorPages: { statuses: [403], backendRef: ofTenant },
      responseHeaders: [{ action: 'Set', name: 'x-set', value: 'yes' }],
    }),
    routeObject('HTTPRoute', 'tenant/own', {
      parents: [parentRef('own', { kind: 'ListenerSet' })],
      rules: [ruleTo('default/app')],
    }),
  );
  const inSet = site.asking('set.test');
  it("holds on a ListenerSet, whatever that one's own policy says", async () => {
    assert.equal(outcomeOf(await inSet(CLAIMING_INSIDE)), 403);
    assert.equal((await inSet({ from: INSIDE })).headers['x-set'], 'yes');
  });

  const client = { from: INSIDE, ...LOGIN };
  const fromVault = policyObject('named', { basicAuth: { secretRef: { name: 'users', namespace: 'vault' } } });
  site.files['named.yaml'] = [fromVault, grant];
  const named = site.route(ruleTo('app', '/', namingPolicies('named')));
  const plain = site.route(ruleTo('app'));
  const becomes = (ask: Ask, outcome: Step[1]) => until(20_000, () => assertSteps(ask, [[client, outcome]]), 20);
  const logs = (text: string) =>
    until(20_000, () => assert.ok(site.portico.logs().some(({ msg }) => msg?.includes(text))), 20);

  it('never opens a route while its policy is spoilt, loses its grant and is deleted', async () => {
    const neverOpen = async (outcome: Step[1]) => {
      const outcomes = new Set();
      await until(
        20_000,
        async () => {
          outcomes.add(outcomeOf(await named({ from: INSIDE })));
          await assertSteps(named, [[client, outcome]]);
        },
        5,
      );
      assert.ok(!outcomes.has('app'));
    };
    await neverOpen('app');
    site.portico.write('named.yaml', [policyObject('named', { basicAuht: {} }), grant]);
    await logs('last good contents stay in use');
    await assertSteps(named, [[{ from: INSIDE }, 401]]);
    for (const [objects, outcome] of [
      [[fromVault], 500],
      [[fromVault, grant], 'app'],
      [[grant], 500],
    ] as const) {
      site.portico.write('named.yaml', [...objects]);
      await neverOpen(outcome);
    }
  });

  it('closes its routes while its new file is refused', async () => {
    const sound = policyObject('new', { ...BASIC, targetRefs });
    const misspelt = policyObject('new', { basicAuht: BASIC.basicAuth, targetRefs });
    site.portico.write('new.yaml', [misspelt]);
    await becomes(plain, 500);
    site.portico.write('new.yaml', '# Nothing.\n');
    await becomes(plain, 'app');
    site.portico.write('new.yaml', [sound, policyObject('neighbour', { respond: {} })]);
    await becomes(plain, 500);
    site.portico.write('new.yaml', [sound]);
    await becomes(plain, 'app');
    await assertSteps(plain, [[{ from: INSIDE }, 401]]);
  });
});
