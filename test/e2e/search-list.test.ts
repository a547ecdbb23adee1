// The machine's DNS search list, which in a pod has the node's domains too, must not decide where a URL leads.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { after, it } from 'node:test';
import { addName, startDns } from '../rig/dns.ts';
import { FilePortico } from '../rig/files.ts';
import { startEcho } from '../rig/loopback.ts';
import { assertPrivateNetwork } from '../rig/network.ts';
import { ingressObject } from '../rig/objects.ts';
import { until } from '../rig/wait.ts';

const [REAL, IMPOSTOR, PORT] = ['10.244.0.1', '10.244.0.66', 9000];

assertPrivateNetwork();
startDns();
// The resolver takes these in place of the lines of resolv.conf.
Object.assign(process.env, { LOCALDOMAIN: 'corp.example', RES_OPTIONS: 'ndots:5' });
for (const name of ['auth.team.svc.cluster.example', 'sso.partner.test', 'a.wild.test']) {
  addName(name, REAL);
  addName(`${name}.corp.example`, IMPOSTOR);
}
for (const name of ['auth.team.svc', 'app.default', 'intranet']) addName(`${name}.corp.example`, IMPOSTOR);

/** Who was asked for which path, and under which Host. */
const asked = new Map<string, string>();
const server = createServer(({ url, socket, headers }, response) => {
  asked.set(url, `${socket.localAddress} ${headers.host}`);
  response.writeHead(socket.localAddress === REAL ? 401 : 200).end();
});
await once(server.listen(PORT, '0.0.0.0'), 'listening');

const app = await startEcho('app');
const site = (name: string, annotations: object, host = `${name}.test`) =>
  ingressObject({ name, host, service: 'app', annotations });
const external = (name: string, externalName: string) => [
  { apiVersion: 'v1', kind: 'Service', metadata: { name }, spec: { type: 'ExternalName', externalName } },
  ingressObject({ name, host: `${name}.test`, service: name, port: PORT }),
];
const objects = [
  ...app.objects,
  site('full', { 'auth-url': `http://auth.team.svc.cluster.example:${PORT}/full` }),
  site('service', { 'auth-url': `http://auth.team.svc:${PORT}/service` }),
  site('public', { 'auth-url': `http://sso.partner.test:${PORT}/public` }),
  site('wild', { 'auth-url': `http://$host:${PORT}/wild` }, '*.wild.test'),
  site('short', { 'auth-url': `http://app.default:${PORT}/short` }),
  site('mirrored', { 'mirror-target': `http://sso.partner.test:${PORT}/copy` }),
  ...external('dotted', 'sso.partner.test.'),
  ...external('searched', 'intranet'),
  ...external('gone', 'gone.test.'),
];
const portico = await FilePortico.start({ 'objects.yaml': objects }, ['--cluster-domain=cluster.example']);
after(() => portico.stop());

const statusOf = async (url: string): Promise<number> => (await portico.send({ url: `http://${url}` })).status;

it('auth-url leads to the name as it stands', async () => {
  for (const host of ['full', 'public', 'a.wild']) assert.equal(await statusOf(`${host}.test/`), 401, host);
});

it("NAME.NAMESPACE.svc is completed with the cluster's domain, and stays the Host", async () => {
  assert.equal(await statusOf('service.test/'), 401);
  assert.equal(asked.get('/service'), `${REAL} auth.team.svc`);
});

it('a shorter name that meant a Service admits nobody, and its owner is told', async () => {
  assert.equal(await statusOf('short.test/'), 500);
  assert.match(portico.program.stderr(), /Ingress default\/short.*Write app\.default\.svc\.cluster\.example\./);
});

it('a mirror leads to the name as it stands', async () => {
  await statusOf('mirrored.test/');
  await until(20_000, () => assert.equal(asked.get('/copy'), `${REAL} sso.partner.test`));
});

it('an ExternalName is searched for unless it ends in a dot, and one without an address is named', async () => {
  assert.equal(await statusOf('dotted.test/'), 401);
  assert.equal(await statusOf('searched.test/'), 200);
  assert.equal(await statusOf('gone.test/'), 503);
  await until(20_000, () => assert.match(portico.program.stderr(), /DNS has no address for gone\.test\./));
});
