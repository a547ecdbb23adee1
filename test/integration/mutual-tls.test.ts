// Envoy's side of mutual TLS, and the flags. e2e/helm has the controller's side.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { join } from 'node:path';
import { it } from 'node:test';
import { createServer } from 'node:tls';
import { issueGeneration } from '../../src/pki/issue.ts';
import { writeFolder } from '../rig/files.ts';
import { freePorts, LOOPBACK } from '../rig/loopback.ts';
import { runPortico } from '../rig/portico.ts';
import { Program } from '../rig/process.ts';
import { envoyPath } from '../rig/tools.ts';
import { until } from '../rig/wait.ts';

it('Envoy speaks only to a server that its authority has signed, for the name that it calls', async (t) => {
  const issue = (name: string) => issueGeneration([name], Date.now(), 3_600_000);
  const [ours, foreign, misnamed] = await Promise.all([issue(LOOPBACK), issue(LOOPBACK), issue('127.0.0.2')]);
  const { ads, admin } = await freePorts('ads', 'admin');
  const trusted = ours.authority + misnamed.authority;
  const folder = writeFolder({ 'ca.crt': trusted, 'tls.crt': ours.client.cert, 'tls.key': ours.client.key });
  const file = join(writeFolder({}), 'envoy.yaml');
  const flags = [`--ads-address=${LOOPBACK}:${ads}`, `--admin-port=${admin}`, `--tls-dir=${folder}`];
  assert.equal(await runPortico(['bootstrap', ...flags, `--output-file=${file}`]).exited, 0);

  const handshakes = { completed: 0, refused: 0 };
  const server = createServer(foreign.server, (socket) => {
    handshakes.completed++;
    socket.destroy();
  });
  server.on('tlsClientError', () => handshakes.refused++);
  await once(server.listen(ads, LOOPBACK), 'listening');
  const envoy = new Program('envoy', envoyPath(), [
    '--config-path',
    file,
    '--disable-hot-restart',
    '--concurrency',
    '1',
  ]);
  t.after(() => Promise.all([envoy.stop(), server.close()]));

  for (const impostor of [foreign, misnamed]) {
    server.setSecureContext(impostor.server);
    handshakes.refused = 0;
    await until(30_000, () => assert.ok(handshakes.refused + handshakes.completed >= 2, 'Envoy does not call'));
    assert.equal(handshakes.completed, 0);
  }
  server.setSecureContext(ours.server);
  await until(30_000, () => assert.notEqual(handshakes.completed, 0));
});

it('flags that lack their companions are refused, with what to add', async () => {
  const { ads } = await freePorts('ads');
  const serve = ['serve', writeFolder({}), `--ads-address=${LOOPBACK}:${ads}`];
  const cases = [
    [['bootstrap', '--tls-dir=/certificates'], /Give --output-file/],
    [[...serve, '--envoy-tls-secret=a/b'], /need --tls-secret/],
    [[...serve, '--tls-secret=a/b'], /needs a cluster/],
    [[...serve, `--validating-webhook=${LOOPBACK}:${ads}`], /Give both --validating-webhook-certificate/],
  ];
  for (const [args, message] of cases) {
    const program = runPortico(args);
    assert.equal(await program.exited, 1);
    assert.match(program.stderr(), message);
  }
});
