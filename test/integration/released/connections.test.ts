// A connection keeps the script that it began with, while its routes change with the controller's release.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { pino } from 'pino';
import { startSidecarServer } from '../../../src/sidecar/server.ts';
import { send } from '../../rig/client.ts';
import { startControlPlane, startEnvoyFor } from '../../rig/control-plane.ts';
import { freePorts, LOOPBACK, startEcho } from '../../rig/loopback.ts';
import { ingressObject } from '../../rig/objects.ts';
import { until } from '../../rig/wait.ts';
import { CONFIG_FLAG, guardSecrets, LOGIN, settings } from '../guards/objects.ts';
import { withReleasedFilters } from './as-released.ts';

function withReleasedScript(_, draft) {
  const manager = draft.message.typed_config;
  if (manager?.http_filters) withReleasedFilters(manager, ['tested-values', 'rate-limit-exemptions']);
  return draft;
}

const web = await startEcho('web');
const basic = { 'auth-type': 'basic', 'auth-secret': 'users', 'auth-realm': 'Staff' };
const site = (name: string, annotations: Record<string, string>) =>
  ingressObject({ name, host: `${name}.test`, service: 'web', annotations });
const objects = [
  ...web.objects,
  ...guardSecrets(),
  settings({ 'enable-underscores-in-headers': 'true' }),
  site('basic', basic),
  site('both', { ...basic, 'auth-url': `http://${LOOPBACK}:${web.port}/` }),
  site('query', { 'configuration-snippet': 'rewrite ^/(.*)$ /find?q=$1 break;' }),
  site('tested', { 'configuration-snippet': 'if ($server_protocol = HTTP/1.1) { return 403; }' }),
  site('limited', { 'limit-rpm': '1', 'limit-burst-multiplier': '1', 'limit-allowlist': '10.0.0.0/8' }),
  site('dashed', {
    'configuration-snippet':
      'if ($arg_a) { return 401; } if ($http_x_key = "") { return 403; } proxy_set_header X-Copy $http_x_key;',
  }),
  site('cleared', { 'configuration-snippet': 'more_clear_input_headers X-Auth-*;' }),
];

const ports = await freePorts('ads', 'admin', 'http', 'https', 'sidecar');
const sidecar = await startSidecarServer({ port: ports.sidecar, log: pino({ level: 'silent' }) });
const { ads } = await startControlPlane(objects, ports, {
  flags: [CONFIG_FLAG],
  edit: withReleasedScript,
  sidecarPort: ports.sidecar,
});
const envoy = startEnvoyFor(ports);
after(async () => {
  await envoy.stop();
  await Promise.all([ads.close(), sidecar.close(), web.close()]);
});

const ask = (url: string, more = {}) => send({ url, ...more }, { address: LOOPBACK, ...ports });
await until(60_000, async () => assert.equal((await ask('http://query.test/')).status, 200));

it('the script of 0.1.0 admits the right password', async () => {
  assert.equal((await ask('http://basic.test/', { login: LOGIN })).status, 200);
});

it('it challenges any other, even with a hash of its own', async () => {
  const headers = { 'x-hash': Buffer.from('{PLAIN}mine').toString('base64') };
  const grpc = { 'content-type': 'application/grpc' };
  assert.equal((await ask('http://basic.test/', { headers: grpc })).seen?.path, undefined);
  for (const login of [undefined, 'ada:mine', 'eve:mine', ':mine']) {
    const answer = await ask('http://basic.test/', { login, headers });
    assert.deepEqual([answer.status, answer.headers['www-authenticate']], [401, 'Basic realm="Staff"'], login);
  }
});

it('it keeps a route closed that has an auth service too', async () => {
  assert.equal((await ask('http://both.test/', { login: 'ada:wrong' })).status, 401);
});

it('it refuses what a guard cannot judge without the newer scripts', async () => {
  for (const name of ['tested', 'cleared']) assert.equal((await ask(`http://${name}.test/`)).status, 503, name);
});

it('it still puts a group of the path into the query', async () => {
  assert.equal((await ask('http://query.test/socks')).seen.path, '/find?q=socks');
});

it('a rate limit with an allowlist still limits', async () => {
  const admitted: boolean[] = [];
  for (let count = 0; count < 3; count++) admitted.push((await ask('http://limited.test/')).status === 200);
  assert.deepEqual(admitted, [true, true, false]);
});

it('a header or parameter is still found in its plain spelling', async () => {
  assert.equal((await ask('http://dashed.test/?a=1')).status, 401);
  assert.equal((await ask('http://dashed.test/')).status, 403);
  assert.equal((await ask('http://dashed.test/', { headers: { 'x-key': 'a' } })).seen.headers['x-copy'], 'a');
});
