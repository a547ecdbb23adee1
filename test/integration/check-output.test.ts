import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import type { CheckReport } from '../../src/answers/check/report.ts';
import { checkText } from '../../src/answers/check/text.ts';
import { ask, askJson, fileOf, nginxDeployment, yamlOf } from '../rig/answers.ts';
import { check } from '../rig/check.ts';
import { ingressObject, type ShortIngress, serviceObject } from '../rig/objects.ts';

const web = serviceObject({ namespace: 'default', name: 'web', portName: 'http', port: 80, targetPort: 8080 });
const ingress = (name: string, annotations: ShortIngress['annotations'] = {}, more: Partial<ShortIngress> = {}) =>
  ingressObject({ name, host: `${name}.test`, service: 'web', annotations, ...more });
const reasonsIn = ({ objects }: CheckReport) => objects.flatMap(({ findings }) => findings.map(({ reason }) => reason));

test('hundreds of Ingresses fit on two screens, with the worst first and every cause named', async () => {
  const many = Array.from({ length: 300 }, (_, at) =>
    ingress(`site-${at}`, { [`unknown-${at}`]: 'x', 'proxy-buffering': 'on' }, { service: `s-${at}`, tls: `t-${at}` }),
  );
  const broken = Array.from({ length: 30 }, (_, at) => ingress(`broken-${at}`, {}, { port: 81 }));
  const report = await check([
    ...[web, ...many, ...broken],
    ingress('z-closed', { 'whitelist-source-range': 'office' }),
    ingress('z-limited', { 'limit-connections': 5 }),
    ingress('z-open', { 'auth-ulr': 'http://auth.test/' }),
  ]);
  const text = checkText(report);
  const lines = text.split('\n');
  assert.ok(lines.length <= 100, `${lines.length} lines`);
  assert.match(lines[2] ?? '', /^Ingress default\/z-closed: closed/);
  assert.equal(lines.filter((line) => /^Ingress default\/broken-\d+: broken/.test(line)).length, 30);
  assert.match(text, /^Ingress default\/z-limited: partly ignored .*limit-connections/m);
  const causes = [...text.matchAll(/^ {2}([a-z]+) +(\d+) {2}(\w+)/gm)].map((match) => match.slice(1).join(' '));
  assert.deepEqual(causes, [
    'closed 1 InvalidValue',
    'broken 30 MissingPort',
    'ignored 1 Unsupported',
    'differs 300 Differs',
    'warning 1 IdleGuard',
    'warning 301 UnknownAnnotation',
    'warning 300 Not',
  ]);
  assert.match(text, /Not in these files: 300 Services \(.*\), 300 Secrets/);
  assert.equal(text.split('docs/differences.md').length, 2);

  const full = checkText(report, { full: true });
  assert.equal(full.match(/^Ingress /gm)?.length, 333);
  assert.equal(full.match(/in these files/g)?.length, 1);
});

test('filters hide findings but keep the exit code, and ignore lists drop all but what closes routes', () => {
  const file = fileOf([
    web,
    ingress('a', { 'limit-connections': 5, 'proxy-buffering': 'on', 'proxy-read-timeout': 5, 'limit-rps': 'ten' }),
    ingress('b', { 'limit-connections': 5, 'portico.dev/ignore': 'Unsupported' }),
  ]);
  const run = (...flags: string[]) => {
    const { status, json } = askJson<CheckReport>(['check', file, ...flags]);
    return [status, reasonsIn(json).join(), json.totals.hidden, json.totals.suppressed, json.objects[1]?.verdict];
  };
  assert.deepEqual(run('--severity', 'warning'), [1, 'InvalidValue,Unsupported', 2, 1, 'ignored']);
  assert.deepEqual(run('--only', 'Differs:proxy-buffering'), [1, 'Differs', 3, 1, 'ignored']);
  assert.deepEqual(run('--strict', '--ignore=InvalidValue,Differs', '--ignore=unsupported'), [0, '', 0, 5, 'ignored']);

  const closed = yamlOf([
    web,
    ingress('c', { 'backend-protocol': 'FCGI', 'portico.dev/ignore': 'Unsupported, Difers' }),
  ]);
  const { status, json } = askJson<CheckReport>(['check', '-', '--ignore=Unsupported'], closed);
  assert.deepEqual([status, reasonsIn(json)], [1, ['Unsupported', 'UnknownReason']]);
  const refused = ask(['check', file, '--ignore=Difers']);
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /"Difers" is not a reason\. Did you mean Differs\?/);
});

test('SARIF and workflow commands give file and line, and keep text as text', () => {
  const objects = [
    ingress('a', { 'limit-rps': '5%' }, { paths: [{ path: '/x{0}', type: 'ImplementationSpecific' }] }),
    ingress('b', {}, { service: 'other' }),
  ];
  const twice = 'kind: Pod\n"x\\n::error::y": 1\n"x\\n::error::y": 2\n';
  const file = fileOf(`${yamlOf(objects)}---\n${twice}`, 'a,b:c %\n.yaml');

  const github = ask(['check', file, '--output', 'github']);
  const commands = github.stdout.split('\n').filter((line) => /^::(error|warning)/.test(line));
  const escaped = file.replace('a,b:c %\n', 'a%2Cb%3Ac %25%0A');
  assert.equal(github.status, 1);
  assert.equal(commands.length, 4, github.stdout);
  assert.ok(
    commands[0]?.startsWith(`::error file=${escaped},line=7,title=InvalidValue::Ingress default/a, limit-rps: "5%25"`),
  );
  assert.match(
    github.stdout,
    /title=MissingService::Not in these files: 2 Services \(default\/other, default\/web\)\.$/m,
  );

  const sarif = ask(['check', file, '--output', 'sarif']);
  const {
    version,
    runs: [{ tool, results }],
  } = JSON.parse(sarif.stdout);
  assert.deepEqual([sarif.status, version], [1, '2.1.0']);
  assert.deepEqual(
    results.map(({ level, ruleIndex }) => `${level} ${tool.driver.rules[ruleIndex].id}`),
    ['error InvalidValue', 'warning DuplicateKey', 'warning SuspiciousPath', 'warning MissingService'],
  );
  assert.deepEqual(results[0].locations[0].physicalLocation, {
    artifactLocation: { uri: pathToFileURL(file).href },
    region: { startLine: 7 },
  });
  assert.match(results[2].message.text, /"\/x\{\{0\}\}" looks like a regex/);
});

test("the migration's Lease and Services are named", async () => {
  const loadBalancer = (namespace: string, ip: string) => ({
    ...serviceObject({ namespace, name: 'controller', portName: 'http', port: 80, targetPort: 80 }),
    status: { loadBalancer: { ingress: [{ ip }] } },
  });
  const args = ['serve', '--ingress-class=nginx', '--update-status=false', '--publish-service=portico/controller'];
  const spec = { template: { spec: { containers: [{ image: 'localhost/portico', args }] } } };
  const text = checkText(
    await check([
      ...[nginxDeployment('edge', ['--election-id=edge-leader']), loadBalancer('edge', '192.0.2.1')],
      ...[{ ...nginxDeployment('portico', []), spec }, loadBalancer('portico', '192.0.2.2')],
    ]),
  );
  assert.match(text, /Service is edge\/controller: portico compare --old 192\.0\.2\.1$/m);
  assert.match(text, /Service is portico\/controller: portico compare --new 192\.0\.2\.2$/m);
  assert.match(text, /--set migration\.lease=edge\/edge-leader$/m);
  assert.match(checkText(await check([nginxDeployment('edge', ['--disable-leader-election'])])), /holds no Lease/);
});
