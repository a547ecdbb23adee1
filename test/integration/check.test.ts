import assert from 'node:assert/strict';
import { truncateSync } from 'node:fs';
import { test } from 'node:test';
import type { CheckReport } from '../../src/answers/check/report.ts';
import type { IngressListing } from '../../src/answers/list/list.ts';
import type { GivenFlags } from '../../src/answers/survey/workload-flags.ts';
import {
  ask,
  askJson,
  classObject,
  configMapObject,
  fileOf,
  nginxDeployment,
  withClass,
  yamlOf,
} from '../rig/answers.ts';
import { selfSigned } from '../rig/certificates.ts';
import { check } from '../rig/check.ts';
import { ingressObject, type ShortIngress, serviceObject, tlsSecretObject } from '../rig/objects.ts';

const NGINX = 'nginx.ingress.kubernetes.io/';
const web = serviceObject({ namespace: 'default', name: 'web', portName: 'http', port: 80, targetPort: 8080 });
const ingress = (name: string, more: Partial<ShortIngress> = {}) =>
  ingressObject({ name, host: `${name}.test`, service: 'web', ...more });
const snippet = ingress('snippet', { annotations: { 'configuration-snippet': 'deny all;' } });

/** For each object, its verdict and then what is found beyond differences. */
function outline({ objects }: CheckReport): Record<string, string> {
  const lines = objects.map(({ name, verdict, findings }) => {
    const found = findings.filter(({ reason }) => reason !== 'Differs').map((one) => `${one.severity} ${one.reason}`);
    return [name.replace('default/', ''), [verdict, ...found].join(', ')];
  });
  return Object.fromEntries(lines);
}

test('each kind of fault has its verdict and severity', async () => {
  const report = await check([
    web,
    tlsSecretObject('default', 'other', selfSigned(['elsewhere.test'])),
    ingress('plain', { annotations: { 'backend-protocol': 'HTTPS' } }),
    ingress('differs', { annotations: { 'proxy-buffering': 'on' } }),
    ingress('unsupported', { annotations: { 'limit-connections': 5 } }),
    ingress('misspelt', { annotations: { 'rewrite-targt': '/', 'nginx.org/rewrites': 'x' } }),
    ingress('invalid', { annotations: { 'proxy-body-size': 'lots' } }),
    ingress('closed', { annotations: { 'whitelist-source-range': '10.0.0.0/99' } }),
    ingress('loser', { host: 'plain.test' }),
    ingress('orphan', { annotations: { canary: true, 'canary-weight': 5 } }),
    ingress('no-service', { service: 'wbe' }),
    ingress('no-port', { port: 81 }),
    ingress('no-secret', { annotations: { 'auth-type': 'basic', 'auth-secret': 'users' } }),
    ingress('mismatch', { tls: 'other' }),
    ingress('fastcgi', { service: 'php', annotations: { 'backend-protocol': 'FCGI' } }),
  ]);
  assert.deepEqual(outline(report), {
    plain: 'same, notice BackendCertificate',
    differs: 'differs',
    unsupported: 'ignored, warning Unsupported',
    misspelt: 'same, warning UnknownAnnotation, warning ForeignAnnotation',
    invalid: 'same, error InvalidValue',
    closed: 'closed, error InvalidValue',
    loser: 'broken, error Conflict',
    orphan: 'differs, warning OrphanCanary',
    'no-service': 'same, warning MissingService',
    'no-port': 'broken, error MissingPort',
    'no-secret': 'same, warning MissingSecret',
    mismatch: 'same, warning CertificateMismatch',
    fastcgi: 'closed, error Unsupported, warning MissingService',
  });
  const named = (name: string) => report.objects.find((object) => object.name === `default/${name}`);
  assert.equal(named('no-service')?.findings[0]?.fix, 'Did you mean web?');
  assert.deepEqual(named('plain')?.options, { [`${NGINX}backend-protocol`]: 'same' });
  assert.deepEqual(named('closed')?.options, { [`${NGINX}whitelist-source-range`]: 'closed' });
  assert.equal(report.totals.errors, 5);
});

test('classes are checked apart, and their faults are found', async () => {
  const objects = [
    web,
    ingress('public', { host: 'shop.test' }),
    withClass(ingress('private', { host: 'shop.test' }), 'internal'),
    withClass(ingress('typo'), 'ngnix'),
    withClass(ingress('bare'), undefined),
    withClass(ingress('cloud', { annotations: { 'alb.ingress.kubernetes.io/scheme': 'internal' } }), 'alb'),
    ingress('torn', { annotations: { 'kubernetes.io/ingress.class': 'traefik' } }),
  ];
  assert.deepEqual(outline(await check(objects)), {
    public: 'same',
    private: 'same',
    typo: 'same, warning UnknownClass',
    bare: 'same, warning MissingClass',
    cloud: 'skipped',
    torn: 'same, warning ClassDisagreement, warning SeveralControllers',
  });
  const picked = outline(await check(objects, { ingressClass: 'alb' }));
  assert.deepEqual([picked.cloud, picked.public], ['same, warning ForeignAnnotation', 'skipped']);

  const defaults = [
    classObject('nginx', 'k8s.io/ingress-nginx', true),
    classObject('portico', 'portico.dev/controller', true),
  ];
  assert.deepEqual(outline(await check([web, ...defaults, withClass(ingress('bare'), undefined)])), {
    nginx: 'same, warning SeveralDefaultClasses',
    portico: 'same, warning SeveralDefaultClasses',
    bare: 'same',
  });
});

test('snippets are judged by the settings among the files, and without any as if they were allowed', async () => {
  const allowing = { 'allow-snippet-annotations': 'true', 'annotations-risk-level': 'Critical' };
  const verdict = async (objects: object[], given?: GivenFlags) =>
    outline(await check([web, snippet, ...objects], given)).snippet;
  assert.equal(await verdict([]), 'same, warning NeedsSetting');
  assert.equal(await verdict([configMapObject('edge', 'ingress-nginx-controller', allowing)]), 'same');
  assert.equal(await verdict([configMapObject('edge', 'ingress-nginx-controller', {})]), 'closed, error RoutesClosed');

  const installed = [
    nginxDeployment('edge', ['--configmap=$(POD_NAMESPACE)/strict']),
    configMapObject('edge', 'strict', {}),
    configMapObject('edge', 'lax', allowing),
  ];
  assert.equal(await verdict(installed), 'closed, error RoutesClosed');
  assert.equal(await verdict(installed, { configmap: 'edge/lax' }), 'same');
});

test('beside ingress-nginx, Portico is the one checked, and only two writers of status are a dispute', async () => {
  const beside = (flag: string) => {
    const args = ['serve', '--ingress-class=nginx', '--controller-class=k8s.io/ingress-nginx', flag];
    const spec = { template: { spec: { containers: [{ image: 'localhost/portico', args }] } } };
    const nginx = nginxDeployment('edge', ['--election-id=leader', '--watch-ingress-without-class']);
    const portico = { ...nginxDeployment('portico', []), spec };
    return check([web, ingress('a'), withClass(ingress('bare'), undefined), nginx, portico]);
  };
  const report = await beside('--update-status=false');
  assert.deepEqual(
    report.controllers.map(({ workload }) => workload),
    ['Deployment portico/controller'],
  );
  assert.deepEqual(outline(report), { a: 'same', bare: 'skipped, warning LeftBehind' });
  assert.equal(outline(await beside('--take-over-lease=edge/leader')).a, 'same');
  assert.equal(outline(await beside('--update-status')).a, 'same, warning SeveralControllers');
});

test('a flag with an unknown variable is left out with a note, and the others count', async () => {
  const flags = ['--configmap=$(WHERE)/settings', '--annotations-prefix', 'edge.test', '--enable-ssl-chain-completion'];
  const report = await check([
    web,
    nginxDeployment('edge', flags),
    ingress('a', { annotations: { 'edge.test/proxy-body-size': 'lots' } }),
  ]);
  assert.match(report.notes.join(), /--configmap=\$\(WHERE\)\/settings of Deployment edge\/controller/);
  assert.match(report.notes.join(), /ignores the flag --enable-ssl-chain-completion/);
  assert.equal(outline(report).a, 'same, error InvalidValue');
});

test('a bad guard in the ConfigMap shows on the Ingresses that it closes', async () => {
  const settings = configMapObject('edge', 'settings', { 'whitelist-source-range': 'office' });
  assert.deepEqual(outline(await check([web, settings, ingress('a')], { configmap: 'edge/settings' })), {
    'edge/settings': 'closed, error InvalidValue',
    a: 'closed, error RoutesClosed',
  });
});

test("a certificate's expiry is judged by the date", async () => {
  const objects = [web, tlsSecretObject('default', 'tls', selfSigned(['a.test'])), ingress('a', { tls: 'tls' })];
  const inDays = async (days: number) => outline(await check(objects, {}, new Date(Date.now() + days * 86_400_000))).a;
  assert.equal(await inDays(-30), 'broken, error NotYetValidCertificate');
  assert.equal(await inDays(0), 'same, notice ExpiringCertificate');
  assert.equal(await inDays(3), 'broken, error ExpiredCertificate');

  const withDefault = async (secret: string) =>
    outline(await check(objects, { defaultSslCertificate: `default/${secret}` }, new Date('2999-01-01')))[secret];
  assert.equal(await withDefault('tls'), 'broken, error ExpiredCertificate');
  assert.equal(await withDefault('absent'), 'same, warning MissingSecret');
});

test('the command exits with 0, 1 or 2, and names file, line, reason and fix', () => {
  const warned = yamlOf([ingress('a')]);
  assert.equal(ask(['check', '-'], warned).status, 0);
  assert.equal(ask(['check', '--strict', '-'], warned).status, 1);

  const file = fileOf([ingress('a', { annotations: { 'proxy-body-size': 'lots' } }), web]);
  const { status, stdout, stderr } = ask(['check', file]);
  assert.deepEqual([status, stderr], [1, '']);
  assert.ok(stdout.includes(`error    ${file}:7  proxy-body-size  [InvalidValue]`), stdout);
  assert.match(stdout, /"lots".*\n +Fix: .*\n[\s\S]*1 Ingress: 1 same\.\n1 error, 0 warnings/);

  for (const [args, message] of [
    [[file, `${file}.absent`], /absent: does not exist/],
    [['-'], /nothing to check/],
    [[file, '--context', 'prod'], /--with-cluster/],
    [[], /KUBECONFIG names no file/],
  ] as const) {
    const refused = ask(['check', ...args]);
    assert.deepEqual([refused.status, refused.stdout], [2, '']);
    assert.match(refused.stderr, message);
  }
});

test('an alias bomb and an oversized file are refused, and the other files are still checked', () => {
  const levels = Array.from({ length: 12 }, (_, at) => `l${at + 1}: &l${at + 1} [${`*l${at},`.repeat(9)}]`);
  const bomb = fileOf(['kind: Deployment', 'l0: &l0 /nginx-ingress-controller', ...levels].join('\n'));
  const huge = fileOf('');
  truncateSync(huge, 65 * 2 ** 20);
  const { status, json } = askJson<CheckReport>(['check', bomb, huge, fileOf([web, ingress('a')])]);
  assert.equal(status, 1);
  assert.deepEqual(outline(json), {
    [bomb]: 'broken, error InvalidFile',
    [huge]: 'broken, error InvalidFile',
    a: 'same',
  });
});

test("users' text cannot steer a terminal", () => {
  const hostile = '\u001b]0;x\u0007\u009b2J\u202e';
  const annotations = { 'proxy-body-size': hostile, 'kubernetes.io/ingress.class': `nginx${hostile}` };
  const file = fileOf([withClass(ingress('a', { annotations }), undefined)], `${hostile}.yaml`);
  for (const args of [
    ['check', file],
    ['check', file, '-o', 'json'],
    ['list', file],
    ['check', `${file}x`],
  ]) {
    const { stdout, stderr } = ask(args);
    assert.match(stdout + stderr, /\\u009b2J/);
    assert.doesNotMatch((stdout + stderr).replaceAll('\n', ''), /[\p{Cc}\u202e]/u);
  }
});

test('5,000 Ingresses are all reported', () => {
  const items = Array.from({ length: 5000 }, (_, at) => ingress(`site-${at}`, { port: at % 1000 === 0 ? 81 : 80 }));
  const { json } = askJson<CheckReport>(['check', fileOf(JSON.stringify([web, ...items]), 'json')]);
  assert.deepEqual([json.totals.verdicts.same, json.totals.verdicts.broken], [4995, 5]);
});

test('list says how each class was decided, and marks the unserved and the contested', () => {
  const legacy = (name: string) => ({ annotations: { 'kubernetes.io/ingress.class': name } });
  const { status, json } = askJson<IngressListing>([
    'list',
    fileOf([
      classObject('nginx', 'k8s.io/ingress-nginx', true),
      classObject('edge', 'traefik.io/ingress-controller'),
      nginxDeployment('system', []),
      ingress('a', { hosts: ['a.test', 'www.a.test'] }),
      withClass(ingress('b', legacy('nginx')), undefined),
      withClass(ingress('c'), undefined),
      withClass(ingress('d'), 'edge'),
      withClass(ingress('e'), 'ngnix'),
      ingress('f', legacy('edge')),
    ]),
  ]);
  assert.equal(status, 0);
  const rows = json.ingresses.map((row) =>
    [row.class, row.decidedBy, row.state, ...row.controllers.map(({ id }) => id)].join(' '),
  );
  assert.deepEqual(rows, [
    'nginx field served k8s.io/ingress-nginx',
    'nginx annotation served k8s.io/ingress-nginx',
    'nginx default served k8s.io/ingress-nginx',
    'edge field served traefik.io/ingress-controller',
    'ngnix field unserved',
    'nginx field contested k8s.io/ingress-nginx traefik.io/ingress-controller',
  ]);
  assert.deepEqual(json.ingresses[0]?.hosts, ['a.test', 'www.a.test']);
  assert.match(json.ingresses[4]?.remark ?? '', /Did you mean nginx\?/);
});
