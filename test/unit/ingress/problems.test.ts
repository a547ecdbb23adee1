import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { describeProblem } from '../../../src/model/problem.ts';
import { selfSigned } from '../../rig/certificates.ts';
import { ingressObject } from '../../rig/objects.ts';
import { annotated, World } from './fixture.ts';

const told = (world: World) =>
  world
    .problems()
    .map((problem) => describeProblem(problem).replace('metadata.annotations[nginx.ingress.kubernetes.io/', '['));

describe('a problem names the field, what follows and the fix', () => {
  const CASES: [World, string][] = [
    [
      annotated({ 'proxy-read-timeout': '60s' }),
      '[proxy-read-timeout]: "60s" is not a whole number of at least 1. It is ignored. Write digits only, with no unit.',
    ],
    [
      annotated({ 'limit-allowlist': '10.0.0.1, office' }),
      '[limit-allowlist]: The value has an item, number 2, which is not an IP address or range. The other items apply. Write something like 10.0.0.0/8 or 2001:db8::1.',
    ],
    [
      annotated({ 'rewrite-targt': '/' }),
      '[rewrite-targt]: No annotation has this name, so it does nothing. Did you mean nginx.ingress.kubernetes.io/rewrite-target?',
    ],
    [
      annotated({ 'nginx.org/hsts': 'true' }),
      "metadata.annotations[nginx.org/hsts]: This is another controller's annotation, and does nothing here. Remove it, or see docs/annotations.md.",
    ],
    [
      annotated({ 'proxy-buffers-number': 8 }),
      '[proxy-buffers-number]: This has no effect. Envoy manages its own buffers. It can be removed.',
    ],
    [
      annotated({ 'auth-tls-match-cn': 'CN=a' }),
      '[auth-tls-match-cn]: This is ignored, since no auth-tls-secret goes with it. Name the Secret of the CA.',
    ],
    [
      annotated({}, { port: 81 }),
      'spec.rules[0].http.paths[0].backend.service: The Service default/app has no TCP port 81. Its requests get 503. Name one of: 80 (http).',
    ],
    [
      annotated({}, { paths: ['/api/*'] }),
      'spec.rules[0].http.paths[0].path: "/api/*" looks like a regex, but is matched as text. Set use-regex, or write a plain prefix.',
    ],
    [
      annotated({}, { tls: 'cert' }),
      'spec.tls[0].secretName: The Secret default/cert does not exist. The default certificate is served. Create it, or correct the name.',
    ],
    [
      annotated({}).settings({ 'use-gzipp': 'true' }),
      'data[use-gzipp]: No setting has this name, so it does nothing. Did you mean use-gzip?',
    ],
    [
      annotated({}).configMap('default/tcp', { 443: 'default/app:80' }),
      'data[443]: The proxy uses this port itself. The port stays closed. Use another.',
    ],
  ];
  for (const [world, expected] of CASES)
    it(expected.split(':')[0] ?? '', () => assert.deepEqual(told(world), [expected]));
});

it("other tools' annotations are no problem", () => {
  assert.deepEqual(told(annotated({ 'cert-manager.io/issuer': 'ca', 'meta.helm.sh/release-name': 'shop' })), []);
});

it('a fault that is met on many hosts and paths is told once', () => {
  const world = annotated(
    { 'auth-type': 'basic', 'auth-secret': 'users' },
    { hosts: ['a.test', 'b.test'], paths: ['/a', '/b'] },
  );
  assert.deepEqual(world.reasons(), ['MissingSecret']);
});

it('a value that may hold a password is not quoted', () => {
  assert.doesNotMatch(told(annotated({ 'auth-url': 'http://ada:hunter2@gate.test/' })).join(), /hunter2|^$/);
});

it("a bad annotation falls back to the ConfigMap's value", () => {
  const world = annotated({ 'proxy-read-timeout': '1h' }).settings({ 'proxy-read-timeout': '90' });
  assert.equal(world.forward().readTimeoutSeconds, 90);
});

describe('a certificate', () => {
  const [good, other] = [selfSigned(['*.a.test']), selfSigned(['b.test'])];
  const serving = (cert: string, key: string) => {
    const world = new World().service('app').secret('default/cert', { 'tls.crt': cert, 'tls.key': key });
    const handshake = world.ingress({ host: 'www.a.test', tls: 'cert' }).handshake('www.a.test');
    const id = handshake?.kind === 'terminate' ? handshake.certificate : '';
    const served = world.model.certificates.get(id);
    return [id, served === 'self-signed' ? served : served?.names.join(), ...world.reasons()];
  };

  it('is served for the hosts that it covers', () => {
    assert.deepEqual(serving(good.cert, good.key), ['default/cert', '*.a.test']);
    assert.deepEqual(serving(other.cert, other.key), ['default', 'self-signed', 'CertificateMismatch']);
  });

  it('is blamed for a host that no entry lists only if it was seen not to cover it', () => {
    const told = (...tls: { hosts?: string[]; secretName?: string }[]) => {
      const manifest = ingressObject({ name: 'web', host: 'www.a.test', service: 'app' });
      const world = new World()
        .service('app')
        .secret('default/good', { 'tls.crt': good.cert, 'tls.key': good.key })
        .secret('default/other', { 'tls.crt': other.cert, 'tls.key': other.key })
        .secret('default/junk', { 'tls.crt': 'junk' })
        .apply({ ...manifest, spec: { ...(manifest.spec as object), tls } });
      return world
        .problems()
        .map(({ reason, field }) => `${reason} ${field}`)
        .join();
    };
    const [wildcard, elsewhere] = [['*.a.test'], { hosts: ['b.test'], secretName: 'other' }];
    assert.equal(told({ hosts: wildcard, secretName: 'good' }), '');
    assert.equal(told({ hosts: wildcard }), '');
    assert.equal(told({}), '');
    assert.equal(told(elsewhere, { hosts: wildcard, secretName: 'absent' }), 'MissingSecret spec.tls[1].secretName');
    assert.equal(
      told({ secretName: 'other' }, { hosts: ['c.test'], secretName: 'absent' }),
      'MissingSecret spec.tls[1].secretName',
    );
    assert.equal(told({ hosts: wildcard, secretName: 'junk' }), 'UnusableCertificate spec.tls[0].secretName');
    assert.equal(told({ hosts: wildcard, secretName: 'other' }), 'CertificateMismatch spec.tls[0].secretName');
    assert.equal(told(elsewhere), 'CertificateMismatch spec.tls');
  });

  it('keeps its name while it is unusable', () => {
    assert.deepEqual(serving(good.cert, other.key), ['default/cert', 'self-signed', 'UnusableCertificate']);
  });
});
