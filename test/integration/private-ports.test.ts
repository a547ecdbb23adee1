// No tenant can make Envoy call its own admin page or the sidecar. Echo servers stand in for both, to count the calls.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { endpointSliceObject, ingressObject, type ShortIngress, serviceObject } from '../rig/objects.ts';
import { assertCleanLog } from '../rig/portico.ts';
import { until } from '../rig/wait.ts';
import { startApart } from './guards/apart.ts';
import { CONFIG_FLAG, settings } from './guards/objects.ts';
import { startWitness, type Witness } from './guards/world.ts';

const app = await startWitness('app');
const ordinary = await startWitness('ordinary');
const admin = await startWitness('admin');
const sidecar = await startWitness('sidecar');

function site(name: string, annotations: ShortIngress['annotations'], service = 'app'): object {
  return ingressObject({ name, host: `${name}.test`, service, annotations });
}

function externalName(name: string, target: string, port: number, targetPort = port): object {
  const spec = { type: 'ExternalName', externalName: target, ports: [{ port, targetPort }] };
  return { apiVersion: 'v1', kind: 'Service', metadata: { namespace: 'default', name }, spec };
}

function pods(name: string, targetPort: number): object[] {
  const service = { namespace: 'default', name, portName: 'http', port: 80, targetPort };
  return [serviceObject(service), endpointSliceObject(service, ['127.0.0.1'])];
}

/** Each makes a request for NAME.test lead to the port. */
const ATTEMPTS: Record<string, (name: string, port: number) => object[]> = {
  'auth-url': (name, port) => [site(name, { 'auth-url': `http://127.0.0.1:${port}/` })],
  'auth-url-by-name': (name, port) => [site(name, { 'auth-url': `http://localhost:${port}/` })],
  'mirror-target': (name, port) => [site(name, { 'mirror-target': `http://127.0.0.1:${port}/` })],
  'mirror-without-body': (name, port) => [
    site(name, { 'mirror-target': `http://127.0.0.1:${port}/`, 'mirror-request-body': 'off' }),
  ],
  'external-name': (name, port) => [site(name, {}, name), externalName(name, 'localhost', 80, port)],
  'endpoint-slice': (name, port) => [site(name, {}, name), ...pods(name, port)],
  'stand-in': (name, port) => [site(name, { 'default-backend': name }, 'missing'), ...pods(name, port)],
  'error-pages': (name, port) => [
    site(name, { 'default-backend': name, 'custom-http-errors': 404 }),
    ...pods(name, port),
  ],
  canary: (name, port) => [
    site(name, {}, `${name}-main`),
    ingressObject({
      name: `${name}-canary`,
      host: `${name}.test`,
      service: name,
      annotations: { canary: true, 'canary-weight': 100 },
    }),
    ...pods(`${name}-main`, app.port),
    ...pods(name, port),
  ],
};

/** A wildcard that covers 127.0.N.1 lets `$host` be an address of this machine without asking any DNS server. */
function byHost(third: number, annotations: ShortIngress['annotations']): object {
  return ingressObject({ name: `by-host-${third}`, host: `*.0.${third}.1`, service: 'app', annotations });
}

const HOST_URL = `http://$host:${ordinary.port}/`;
const targets = [ordinary, admin, sidecar];
const objects = [
  ...app.objects,
  settings(),
  ...Object.entries(ATTEMPTS).flatMap(([title, attempt]) =>
    targets.flatMap(({ echo, port }) => attempt(`${title}-${echo.name}`, port)),
  ),
  byHost(0, { 'auth-url': HOST_URL }),
  byHost(1, { 'auth-url': `http://$host:${admin.port}/` }),
  byHost(2, { 'auth-url': HOST_URL, 'auth-snippet': `proxy_set_header Host 127.0.0.1:${admin.port};` }),
  byHost(3, { 'auth-url': HOST_URL, 'auth-snippet': 'proxy_set_header Host $http_x_target;' }),
  site('steered', {
    'configuration-snippet': `proxy_set_header Host 127.0.0.1:${admin.port};`,
    affinity: 'cookie',
    'affinity-mode': 'persistent',
  }),
];
const flags = [CONFIG_FLAG, `--admin-port=${admin.port}`, `--sidecar-port=${sidecar.port}`];
const { controller, envoy, send } = await startApart(objects, flags);
after(() => Promise.all([controller.stop(), envoy.stop()]));

const callsFor = ({ seen }: Witness, attempt: string): number =>
  seen.filter(({ headers }) => headers?.['x-attempt'] === attempt).length;

for (const title of Object.keys(ATTEMPTS)) {
  it(`${title} reaches an ordinary port, and neither private one`, async () => {
    // The ordinary port comes last, so that a mirror's copy to another would have arrived by then.
    for (const { echo } of targets.toReversed()) {
      const status = title === 'error-pages' ? 404 : 200;
      await send({
        url: `http://${title}-${echo.name}.test/`,
        headers: { 'x-attempt': title, 'x-echo-status': status },
      });
    }
    await until(10_000, () => assert.equal(callsFor(ordinary, title), 1));
    assert.deepEqual([callsFor(admin, title), callsFor(sidecar, title)], [0, 0]);
  });
}

it('an auth-url with $host reaches no port of loopback', async () => {
  for (const host of ['127.0.0.1', `127.0.0.1:${admin.port}`, `127.0.0.1:${admin.port}:1`]) {
    const { status } = await send({ url: `http://${host}/`, headers: { 'x-attempt': 'by-host' } });
    assert.equal(status, 500, host);
  }
  assert.equal(callsFor(ordinary, 'by-host'), 0);
});

it('an auth-url with $host is closed if it names a private port, or if a snippet would change where it leads', async () => {
  for (const host of ['127.0.1.1', '127.0.2.1', '127.0.3.1']) {
    const { status } = await send({ url: `http://${host}/`, headers: { 'x-target': `127.0.0.1:${admin.port}` } });
    assert.equal(status, 503, host);
  }
});

it("neither a Host header nor an affinity cookie chooses a backend's address", async () => {
  const cookie = `INGRESSCOOKIE=${Buffer.from(`127.0.0.1:${admin.port}`).toString('hex')}|x`;
  assert.equal((await send({ url: 'http://steered.test/', headers: { cookie } })).seen?.backend, 'app');
});

it('nothing at all has reached the private ports', () => {
  assert.deepEqual([admin.seen, sidecar.seen], [[], []]);
  assertCleanLog(controller);
});
