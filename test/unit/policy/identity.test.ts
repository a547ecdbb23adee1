import assert from 'node:assert/strict';
import { generateKeyPairSync } from 'node:crypto';
import { describe, it } from 'node:test';
import type { Discovery } from '../../../src/objects/route-policy/discovery.ts';
import { readKeySet } from '../../../src/references/key-sets.ts';
import { gateway, listener, routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import { ingressObject } from '../../rig/objects.ts';
import { annotatedWith, namingPolicies, policyObject, policyTarget } from '../../rig/route-policies.ts';
import { Issuer } from '../../rig/tokens.ts';
import { GatewayWorld } from '../gateway/fixture.ts';

const issuer = new Issuer('https://id.test');
const ENDPOINTS = {
  issuer: issuer.name,
  authorizationEndpoint: 'https://id.test/a',
  tokenEndpoint: 'https://id.test/t',
};

const jwtWith = (more: object = {}, rest: object = {}) => ({ jwt: { providers: [issuer.provider(more)], ...rest } });
const byUrl = (uri: string) => jwtWith({ localJWKS: undefined, remoteJWKS: { uri } });
const byKeys = (...keys: object[]) => jwtWith({ localJWKS: { inline: JSON.stringify({ keys }) } });
const oidcWith = (more: object = {}) => ({
  oidc: { provider: ENDPOINTS, clientID: 'shop', clientSecret: { name: 'client' }, ...more },
});
const BASIC = { basicAuth: { secretRef: { name: 'client' } } };

const newWorld = () =>
  new GatewayWorld({ clusterDomain: 'cluster.local' }).secret('default/client', {
    'client-secret': 's3cret',
    auth: 'ada:{PLAIN}a',
  });

/** The Ingress `web` has `/app` of `a.test`, and names all the policies. */
function under(specs: Record<string, object>, annotations = {}): GatewayWorld {
  const ingress = ingressObject({ name: 'web', host: 'a.test', service: 'app', paths: ['/app'], annotations });
  const policies = Object.entries(specs).map(([name, spec]) => policyObject(name, JSON.parse(JSON.stringify(spec))));
  return newWorld().apply(annotatedWith(ingress, Object.keys(specs).join()), ...policies);
}

const isOpen = (world: GatewayWorld, host?: string) =>
  world.host(host).routes.some(({ action }) => action.kind === 'forward' && action.shares.length > 0);

describe('a broken jwt or oidc closes its routes, and names the fault', () => {
  const at = (field: string) => `jwt.providers[0]${field}`;
  const [goodKey] = JSON.parse(issuer.jwks).keys;
  const weakKey = generateKeyPairSync('rsa', { modulusLength: 1024 }).publicKey.export({ format: 'jwk' });
  const FAULTS: [spec: object, field: string, message: RegExp][] = [
    [jwtWith({ localJWKS: undefined }), at(''), /no keys/],
    [jwtWith({ remoteJWKS: { uri: 'https://id.test/' } }), at(''), /both/],
    [jwtWith({ localJWKS: { inline: 's3cret' } }), at('.localJWKS.inline'), /no key set/],
    [jwtWith({ localJWKS: { valueRef: { kind: 'ConfigMap', name: 'no' } } }), at('.localJWKS.valueRef'), /not exist/],
    [byKeys({ kty: 'oct', k: 's3cret' }), at('.localJWKS.inline'), /shared secret/],
    [byKeys(goodKey, weakKey), at('.localJWKS.inline'), /unfit RSA key as keys\[1\]/],
    [byKeys({ ...goodKey, alg: 'RS256' }), at('.localJWKS.inline'), /unfit alg/],
    [byUrl('http://id.test/'), at('.remoteJWKS.uri'), /plain HTTP/],
    [byUrl('http://id.other.svc/'), at('.remoteJWKS.uri'), /no ReferenceGrant/],
    [byUrl('https://a:s3cret@id.test/'), at('.remoteJWKS.uri'), /plain host/],
    [jwtWith({ claimToHeaders: [{ claim: 'a', header: 'X_Real_IP' }] }), at('.claimToHeaders[0].header'), /for itself/],
    [jwtWith({ extractFrom: { cookies: ['portico-oidc-1-id'] } }), at('.extractFrom.cookies[0]'), /session/],
    [jwtWith({ requiredClaims: [{ name: 'a' }] }, { optional: true }), 'jwt', /get round/],
    [{ ...jwtWith(), admit: 'AnyGuard' }, 'admit', /must always be passed/],
    [oidcWith({ clientSecret: { name: 'no' } }), 'oidc.clientSecret', /not exist/],
    [oidcWith({ requiredClaims: [{ name: 'a' }] }), 'oidc.provider.jwksURI', /is needed/],
    [oidcWith({ redirectURL: '/a', logoutPath: '/a' }), 'oidc', /one path/],
    [oidcWith({ provider: { issuer: 'https://localhost' } }), 'oidc.provider.issuer', /own pod/],
    [oidcWith({ provider: { issuer: 'https://id.test:9901' } }), 'oidc.provider.issuer', /keeps for itself/],
  ];
  for (const [spec, field, message] of FAULTS) {
    it(`${field}: ${message.source}`, () => {
      const world = under({ bad: spec });
      const [problem] = world.problems('RoutePolicy default/bad');
      assert.deepEqual([problem.field, isOpen(world)], [`spec.${field}`, false]);
      assert.match(problem.message, message);
      assert.doesNotMatch(problem.message, /s3cret/);
    });
  }
});

it('a key set loses its private parts and its keys for encryption', () => {
  const key = generateKeyPairSync('ed25519').privateKey.export({ format: 'jwk' });
  const { keys } = JSON.parse(readKeySet(JSON.stringify({ keys: [key, { use: 'enc' }] })));
  assert.deepEqual(keys, [{ kty: 'OKP', crv: 'Ed25519', x: key.x }]);
});

it('basic auth and a token cannot share the Authorization header', () => {
  const annotations = { 'auth-type': 'basic', 'auth-secret': 'client' };
  const worlds = [under({ a: jwtWith(), b: BASIC }), under({ a: oidcWith({ forwardAccessToken: true }) }, annotations)];
  for (const world of worlds) {
    assert.equal(isOpen(world), false);
    assert.match(world.messages('Ingress default/web').join(), /default\/a has a token in the Authorization header/);
  }
});

it('the key of the cookies is the same in every replica, differs between policies, and is in no route', () => {
  const [one, other] = [under({ a: oidcWith() }), under({ a: oidcWith(), b: oidcWith() })];
  const keyOf = ({ model }: GatewayWorld, name: string) => model.oidcSecrets.get(`default/${name}`).cookieKey;
  assert.equal(keyOf(one, 'a'), keyOf(other, 'a'));
  assert.notEqual(keyOf(other, 'a'), keyOf(other, 'b'));
  for (const secret of ['s3cret', keyOf(one, 'a')]) assert.ok(!JSON.stringify(one.host()).includes(secret));
});

describe("a sign-in's own paths", () => {
  const besideOthers = (more: object) =>
    under({ a: oidcWith(more) })
      .service('app', undefined, 'other')
      .ingress({ name: 'theirs', namespace: 'other', paths: ['/'] });
  const guardedPaths = (world: GatewayWorld) => [
    ...new Set(world.host().routes.flatMap(({ access, path }) => (access ? path.path : []))),
  ];

  it("come first, also beside another namespace's `/`", () => {
    const world = besideOthers({ logoutPath: '/app/logout' });
    assert.deepEqual(guardedPaths(world), ['/oauth2/default/a/callback', '/app/logout', '/app']);
    assert.deepEqual(world.problems('RoutePolicy default/a'), []);
  });

  it('are not taken from another namespace, so its routes close', () => {
    const world = besideOthers({ redirectURL: '/callback' });
    assert.deepEqual(guardedPaths(world), []);
    assert.equal(world.host().routes.find(({ path }) => path.path === '/app').action.status, 503);
    assert.match(
      world.messages('RoutePolicy default/a').join(),
      /\/callback of the host a.test belongs to the Ingress other\/theirs/,
    );
  });

  it("are a Gateway's to choose", () => {
    const world = newWorld()
      .service('app', undefined, 'other')
      .apply(
        gateway('edge', [listener('http', 'HTTP', 80, { allowedRoutes: { namespaces: { from: 'All' } } })]),
        policyObject('a', { ...oidcWith({ redirectURL: '/callback' }), targetRefs: [policyTarget('edge')] }),
        routeObject('HTTPRoute', 'other/web', {
          parents: 'default/edge',
          hostnames: ['a.test'],
          rules: [ruleTo('app')],
        }),
      );
    const { routes } = [...world.model.hosts.values()].find(({ name }) => name === 'a.test');
    assert.deepEqual([routes[0].path.path, routes.at(-1).action.kind], ['/callback', 'forward']);
  });
});

it("under a Gateway's token, a rule has no error pages for what its own limits and firewall refuse first", () => {
  const world = newWorld().apply(
    gateway('edge', [listener('http', 'HTTP', 80)]),
    policyObject('platform', { ...jwtWith(), targetRefs: [policyTarget('edge')] }),
    policyObject('firewall', { firewall: { mode: 'Block', rules: 'SecAction "id:1,phase:1,deny,status:406"' } }),
    policyObject('pages', { errorPages: { statuses: [401, 404, 406, 429] } }),
    routeObject('HTTPRoute', 'web', {
      parents: 'edge',
      hostnames: ['a.test'],
      rules: [ruleTo('app', '/', namingPolicies('firewall', 'pages'))],
    }),
  );
  const { routes } = [...world.model.hosts.values()].find(({ name }) => name === 'a.test');
  assert.deepEqual(routes[0].errorPages.statuses, [404]);
});

it('discovered endpoints are held to the rules for written ones', () => {
  const discovering = (discovery: Discovery) => {
    const world = under({ a: oidcWith({ provider: { issuer: issuer.name } }) });
    const { discoveries } = world.objects;
    discoveries.loadOnDemand({ want: (key) => discoveries.set(key, discovery), release: () => {} });
    world.graph.settle();
    return world;
  };
  assert.equal(isOpen(discovering({ endpoints: ENDPOINTS })), true);
  assert.equal(isOpen(discovering({ failure: 'pending' })), false);
  for (const tokenEndpoint of ['http://id.test/', 'https://id.test:9901/', 'https://a.other.svc/', 'javascript:a']) {
    const world = discovering({ endpoints: { ...ENDPOINTS, tokenEndpoint } });
    assert.equal(isOpen(world), false);
    assert.match(world.messages('RoutePolicy default/a').join(), /has been discovered, but/);
  }
});
