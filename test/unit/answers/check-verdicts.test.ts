import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { CheckReport, Verdict } from '../../../src/answers/check/report.ts';
import { configMapObject, nginxDeployment } from '../../rig/answers.ts';
import { authority, selfSignedWith } from '../../rig/certificates.ts';
import { check } from '../../rig/check.ts';
import { ingressObject, type ShortIngress, serviceObject, tlsSecretObject } from '../../rig/objects.ts';

type Annotations = NonNullable<ShortIngress['annotations']>;

const service = (name: string, namespace = 'default') =>
  serviceObject({ namespace, name, portName: 'http', port: 80, targetPort: 8080 });
const ingress = (name: string, annotations: Annotations = {}, more: Partial<ShortIngress> = {}) =>
  ingressObject({ name, host: `${name}.test`, service: 'web', annotations, ...more });
const caSecret = (name: string, cert: string) => {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name }, stringData: { 'ca.crt': cert } };
};
const settings = (data: Record<string, string> = {}) =>
  configMapObject('edge', 'ingress-nginx-controller', {
    'allow-snippet-annotations': 'true',
    'annotations-risk-level': 'Critical',
    ...data,
  });
const objectIn = ({ objects }: CheckReport, name: string) => objects.find((found) => found.name.endsWith(`/${name}`));
const told = (report: CheckReport, name: string) => {
  const { verdict, findings = [] } = objectIn(report, name) ?? {};
  return [verdict, ...findings.map(({ severity, reason }) => `${severity} ${reason}`)].join(', ');
};

const snippet = (text: string) => ({ 'configuration-snippet': text });
const MUTUAL = { 'auth-tls-secret': 'default/ca' };
const AUTH = { 'auth-url': 'http://auth.default.svc.cluster.local/check' };

const REAL_IP = snippet('set_real_ip_from 10.0.0.0/8; if ($remote_addr = 192.0.2.1) { return 403; }');

const CASES: [Verdict, Annotations, Partial<ShortIngress>?][] = [
  // What ingress-nginx ignores too.
  ['same', { 'proxy-body-size': '8m', 'ingress.kubernetes.io/proxy-body-size': '8m' }],
  ['same', { 'enable-websocket': 'true', 'secure-backends': 'true' }],
  ['same', { 'proxy-read-timeout': '60s', 'ssl-redirect': 'yes', 'permanent-redirect-code': '500' }],
  ['same', { 'cors-allow-origin': 'not an origin' }],
  ['same', { 'auth-tls-verify-client': 'optional' }],
  ['same', { 'limit-connections': '0', 'fastcgi-index': 'index.php' }],
  ['same', { canary: true, 'limit-connections': '5', 'proxy-buffering': 'on' }],
  ['same', { affinity: 'cookie', 'session-cookie-max-age': '48h', 'enable-global-auth': 'no' }],
  ['same', { 'proxy-cookie-domain': 'a.test', 'auth-tls-pass-certificate-to-upstream': 'yes' }],
  ['same', { ...MUTUAL, 'auth-tls-verify-client': 'Off', satisfy: 'ANY' }],
  // What it takes, or refuses the Ingress for.
  ['broken', { 'proxy-read-timeout': '0' }],
  ['broken', { 'limit-rps': 'ten' }],
  ['broken', { 'enable-cors': true, 'cors-allow-origin': 'not an origin' }],
  ['ignored', { 'enable-cors': true, 'cors-allow-origin': 'https://a.test, https://b.test/' }],
  ['ignored', { 'limit-connections': '5' }],
  // What it drops and Portico obeys.
  ['same', { ...AUTH, 'auth-signin': 'https://login.test/?rd=$escaped_request_uri' }],
  ['differs', { ...AUTH, 'auth-signin': 'https://login.test/?rd=https%3A%2F%2Fa.test' }],
  // The value decides.
  ['same', AUTH],
  ['same', { ...MUTUAL, 'auth-tls-verify-client': 'on', 'auth-tls-error-page': 'https://help.test/' }],
  ['differs', { ...MUTUAL, 'auth-tls-error-page': '/help' }],
  ['differs', { ...MUTUAL, 'auth-tls-verify-client': 'optional_no_ca' }],
  ['same', { 'proxy-buffering': 'off', 'proxy-buffer-size': '16k', 'proxy-http-version': '1.1' }],
  ['differs', { 'proxy-buffering': 'on' }],
  ['same', { 'proxy-read-timeout': 600, 'proxy-send-timeout': 600 }],
  ['differs', { 'proxy-read-timeout': 5 }],
  ['differs', { 'proxy-send-timeout': 600 }],
  ['same', { 'proxy-next-upstream': 'error timeout http_502', 'proxy-next-upstream-tries': 5 }],
  ['differs', { 'proxy-next-upstream-tries': 0 }],
  ['same', { 'proxy-next-upstream': 'off', 'proxy-next-upstream-tries': 0 }],
  ['same', { 'permanent-redirect': 'https://new.test/' }],
  ['differs', { 'permanent-redirect': 'https://new.test$request_uri' }],
  ['same', { 'load-balance': 'round_robin' }],
  ['differs', { 'load-balance': 'ewma' }],
  ['same', { 'affinity-mode': 'persistent' }],
  ['differs', { affinity: 'cookie', 'affinity-mode': 'persistent' }],
  ['same', { 'limit-rps': 5 }],
  ['differs', { 'limit-rps': 5 }, { hosts: ['one.test', 'two.test'] }],
  ['same', { 'server-alias': 'other.test' }, { tls: 'absent' }],
  ['differs', { 'server-alias': '*.other.test' }, { tls: 'absent' }],
  ['same', { 'ssl-ciphers': 'ECDHE-RSA-AES128-GCM-SHA256:DHE-RSA-AES128-GCM-SHA256:EECDH+AESGCM:!aNULL' }],
  ['differs', { 'ssl-ciphers': 'HIGH:!aNULL' }],
  // Snippets.
  ['same', snippet('more_set_headers "X-Team: blue"; proxy_set_header X-Tenant a; tcp_nodelay on;')],
  ['same', snippet('if ($uri ~ ^/admin) { return 403; }')],
  ['differs', snippet('if ($request_uri ~ ^/admin) { return 403; }')],
  ['differs', snippet('proxy_set_header X-Forwarded-Proto https;')],
  ['same', snippet('rewrite ^/old/(.*) /new/$1 redirect;')],
  ['differs', snippet('rewrite ^/old/(.*) /new?page=$1 redirect;')],
  ['same', snippet('if ($http_a = 1) { add_header A 1; } if ($http_b = 2) { add_header B 2; }')],
  ['same', { 'server-snippet': 'ssl_protocols TLSv1.3;' }],
  ['differs', { 'server-snippet': 'ssl_ciphers HIGH;' }],
  ['differs', { 'server-snippet': 'large_client_header_buffers 4 64k;' }],
  ['same', REAL_IP],
  ['differs', REAL_IP, { host: 'disputed.test' }],
  ['same', {}, { host: 'disputed.test', paths: ['/other'] }],
  ['same', { 'server-snippet': 'location /admin { deny all; }' }],
  ['differs', { 'server-snippet': 'location /admin { deny all; }', 'use-regex': true }],
];

test('a verdict follows the value, and compares with what ingress-nginx does', async () => {
  const objects = CASES.flatMap(([, annotations, more], at) => [
    ingress(`i${at}`, annotations, { service: `s${at}`, ...more }),
    service(`s${at}`),
  ]);
  const report = await check([...objects, settings(), caSecret('ca', authority('clients').cert)]);
  const wrong = CASES.flatMap(([verdict, annotations], at) =>
    objectIn(report, `i${at}`)?.verdict === verdict ? [] : `${JSON.stringify(annotations)}: ${told(report, `i${at}`)}`,
  );
  assert.deepEqual(wrong, []);
});

test("the ConfigMap's keys are judged by their values too, and give annotations their circumstances", async () => {
  const data = { 'use-gzip': 'yes', 'proxy-buffering': 'on', 'use-forwarded-headers': 'false', 'enable-ocsp': 'false' };
  const more = { 'proxy-read-timeout': '600', 'ssl-protocols': 'TLSv1.3' };
  const report = await check([
    settings({ ...data, ...more }),
    service('web'),
    ingress('a', { 'proxy-send-timeout': 600 }),
  ]);
  const { options = {}, findings = [] } = objectIn(report, 'ingress-nginx-controller') ?? {};
  assert.deepEqual(
    Object.keys(data).map((key) => options[key]),
    ['same', 'differs', 'same', 'same'],
  );
  assert.equal(findings.find(({ reason }) => reason === 'DrainsOnChange')?.field, 'data[ssl-protocols]');
  assert.equal(told(report, 'a'), 'same');
});

test('what a snippet loses counts, unless ingress-nginx would drop the whole snippet too', async () => {
  const objects = [service('web'), ingress('a', { 'stream-snippet': 'server { listen 9000; }' })];
  assert.equal(told(await check(objects), 'a'), 'ignored, warning Unsupported');
  const forbidding = settings({ 'allow-snippet-annotations': 'false' });
  assert.equal(told(await check([...objects, forbidding]), 'a'), 'same, warning Unsupported');
});

test('a guard that neither proxy reads gets a finding of its own, unless a real one stands beside it', async () => {
  const range = '10.0.0.0/8';
  const report = await check([
    service('web'),
    ingress('typo', { 'whitelist-source-rang': range }),
    ingress('foreign', { 'haproxy.org/allow-list': range }),
    ingress('twin', { 'ingress.kubernetes.io/whitelist-source-range': range, 'allowlist-source-range': range }),
  ]);
  assert.equal(told(report, 'typo'), 'same, warning UnknownAnnotation, warning IdleGuard');
  assert.equal(told(report, 'foreign'), 'same, warning ForeignAnnotation, warning IdleGuard');
  assert.equal(told(report, 'twin'), 'same, warning ForeignAnnotation');
});

test('canaries and passthrough that ingress-nginx treats otherwise are not called the same', async () => {
  const canary = { canary: true, 'canary-weight': 10 };
  const report = await check([
    nginxDeployment('edge', ['--enable-ssl-passthrough']),
    ...[service('web'), service('next'), service('web', 'other'), service('far', 'other')],
    ...[ingress('main'), ingress('next', {}, { service: 'next' })],
    ingress('shared', canary, { host: 'main.test', service: 'next' }),
    ingress('idle', canary, { host: 'main.test' }),
    ingress('stranger', canary, { host: 'next.test', namespace: 'other', service: 'far' }),
    ingress('passing', { 'ssl-passthrough': true }, { host: 'main.test', namespace: 'other', paths: ['/x'] }),
  ]);
  assert.equal(told(report, 'shared'), 'differs, notice Differs');
  assert.equal(told(report, 'idle'), 'same');
  assert.equal(told(report, 'stranger'), 'broken, error OrphanCanary');
  assert.equal(told(report, 'passing'), 'ignored, warning Overridden');
});

test("a canary's port is known by its name and by its number", async () => {
  const canary = (name: string, host: string, to: string) =>
    ingress(name, { canary: true, 'canary-weight': 10 }, { host, service: to, port: 'http' });
  const report = await check([
    ...['web', 'lone', 'own', 'next'].map((name) => service(name)),
    ...[ingress('main'), ingress('sibling'), ingress('lone', {}, { service: 'lone' })],
    ...[ingress('next', {}, { service: 'next' }), ingress('own', {}, { service: 'own' })],
    ingress('own-by-name', {}, { service: 'own', port: 'http' }),
    canary('confined', 'main.test', 'next'),
    canary('nothing-else-to-reach', 'lone.test', 'next'),
    canary('idle', 'own.test', 'own'),
  ]);
  assert.match(
    objectIn(report, 'confined')?.findings[0]?.message ?? '',
    /ingress-nginx every route to default\/web:80/,
  );
  assert.equal(told(report, 'confined'), 'differs, notice Differs');
  assert.equal(told(report, 'nothing-else-to-reach'), 'same');
  assert.equal(told(report, 'idle'), 'same');
});

test('certificates that only Envoy refuses are named where a manifest or a Secret shows the risk', async () => {
  const stapling = selfSignedWith('staple.test', ['subjectAltName=DNS:staple.test', 'tlsfeature=status_request']);
  const unsigning = selfSignedWith('old', ['subjectAltName=DNS:old.default.svc', 'keyUsage=keyAgreement']);
  const https = { 'backend-protocol': 'HTTPS' };
  const verified = (name: string) => {
    return { ...https, 'proxy-ssl-secret': 'default/ca', 'proxy-ssl-verify': 'on', 'proxy-ssl-name': name };
  };
  const report = await check([
    ...[service('web'), service('old')],
    tlsSecretObject('default', 'staple', stapling),
    tlsSecretObject('default', 'mixed', { ...stapling, key: unsigning.key }),
    tlsSecretObject('default', 'old-pods', unsigning),
    caSecret('ca', selfSignedWith('pod.test', []).cert),
    ingress('staple', {}, { tls: 'staple' }),
    ingress('mixed', {}, { tls: 'mixed' }),
    ingress('unseen', verified('other.test')),
    ingress('usage', https, { service: 'old' }),
    ingress('common-name', verified('pod.test')),
  ]);
  assert.equal(told(report, 'staple'), 'broken, error UnusableCertificate');
  assert.equal(told(report, 'mixed'), 'same, warning UnusableCertificate');
  assert.equal(told(report, 'unseen'), 'same, notice BackendCertificate, notice BackendCertificate');
  assert.equal(told(report, 'usage'), 'differs, warning BackendCertificate');
  assert.equal(told(report, 'common-name'), 'differs, warning BackendCertificate, notice BackendCertificate');
});
