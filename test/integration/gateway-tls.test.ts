// A Gateway's TLS on both sides, and its TLS, TCP and UDP routes, from files and through a real Envoy.

import assert from 'node:assert/strict';
import dgram from 'node:dgram';
import { once } from 'node:events';
import { after, describe, it } from 'node:test';
import { authority, podCertificate, selfSigned, signed } from '../rig/certificates.ts';
import type { Request } from '../rig/client.ts';
import { FilePortico } from '../rig/files.ts';
import {
  backendRef,
  backendTlsPolicy,
  caConfigMap,
  coreRef,
  gateway,
  listener,
  listenerSet,
  PASSING_THROUGH,
  parentRef,
  routeObject,
  ruleTo,
  terminating,
} from '../rig/gateway-objects.ts';
import { freePorts, LOOPBACK, startEcho } from '../rig/loopback.ts';
import { endpointSliceObject, serviceObject, tlsSecretObject } from '../rig/objects.ts';
import { OpenConnection } from '../rig/open-connection.ts';
import { until } from '../rig/wait.ts';

const ports = await freePorts('secure', 'strict', 'lenient', 'tcp', 'udp');
const backends = await Promise.all([
  ...['one', 'two'].map((name) => startEcho(name)),
  ...['sealed', 'checked', 'misnamed'].map((name) => startEcho(name, { protocol: 'https' })),
]);
const certificates = {
  any: selfSigned(['any.test']),
  shop: selfSigned(['*.shop.test']),
  set: selfSigned(['set.shop.test']),
};

async function udpBackend(name: string) {
  const socket = dgram.createSocket('udp4', (_, { port, address }) => socket.send(name, port, address));
  await once(socket.bind(0, LOOPBACK).unref(), 'listening');
  const short = { namespace: 'default', name, portName: 'dns', port: 80, targetPort: socket.address().port };
  const [service, slice] = [serviceObject(short), endpointSliceObject(short, [LOOPBACK])];
  service.spec.ports[0].protocol = 'UDP';
  slice.ports[0].protocol = 'UDP';
  return [service, slice];
}

const validating = (port: number, mode: string) => ({
  port,
  tls: { validation: { mode, caCertificateRefs: [coreRef('ConfigMap', 'staff')] } },
});
const edge = (...more: object[]) =>
  gateway(
    'edge',
    [
      listener('any', 'HTTPS', ports.secure, terminating('any')),
      listener('shop', 'HTTPS', ports.secure, { hostname: '*.shop.test', ...terminating('shop') }),
      listener('broken', 'HTTPS', ports.secure, { hostname: 'broken.test', ...terminating('missing') }),
      listener('through', 'TLS', ports.secure, { hostname: '*.through.test', ...PASSING_THROUGH }),
      listener('ended', 'TLS', ports.secure, { hostname: 'ended.test', ...terminating('any') }),
      listener('strict', 'HTTPS', ports.strict, terminating('any')),
      listener('lenient', 'HTTPS', ports.lenient, terminating('any')),
      listener('tcp', 'TCP', ports.tcp),
      listener('udp', 'UDP', ports.udp),
      ...more,
    ],
    {
      allowedListeners: { namespaces: { from: 'Same' } },
      tls: {
        frontend: {
          default: {},
          perPort: [validating(ports.strict, 'AllowValidOnly'), validating(ports.lenient, 'AllowInsecureFallback')],
        },
      },
    },
  );
const streaming = (kind: string, name: string, services: string[], more = {}) =>
  routeObject(kind, name, {
    parents: 'edge',
    rules: [{ backendRefs: services.map((one) => backendRef(one)) }],
    ...more,
  });
const trusting = (hostname: string) => ({ hostname, caCertificateRefs: [coreRef('ConfigMap', 'pods')] });
const podsCa = [caConfigMap('pods', authority('pods').cert)];

const portico = await FilePortico.start({
  'gateway.yaml': [edge()],
  'pods-ca.yaml': podsCa,
  'rest.yaml': [
    ...backends.flatMap(({ objects }) => objects),
    ...(await udpBackend('udp-one')),
    ...(await udpBackend('udp-two')),
    ...Object.entries(certificates).map(([name, pair]) => tlsSecretObject('default', name, pair)),
    caConfigMap('staff', authority('staff').cert),
    listenerSet('team', 'edge', [
      listener('set', 'HTTPS', ports.secure, { hostname: 'set.shop.test', ...terminating('set') }),
    ]),
    routeObject('HTTPRoute', 'all', {
      parents: 'edge',
      rules: [ruleTo('one'), ruleTo('checked', '/checked'), ruleTo('misnamed', '/misnamed')],
    }),
    routeObject('HTTPRoute', 'team', { parents: [parentRef('team', { kind: 'ListenerSet' })], rules: [ruleTo('two')] }),
    streaming('TLSRoute', 'through', ['sealed'], { hostnames: ['*.a.through.test'] }),
    streaming('TLSRoute', 'ended', ['two'], { hostnames: ['ended.test'] }),
    streaming('TCPRoute', 'older', ['one', 'two', 'missing'], { created: '2026-01-01T00:00:00Z' }),
    streaming('TCPRoute', 'newer', ['sealed'], { created: '2026-01-02T00:00:00Z' }),
    streaming('UDPRoute', 'udp', ['udp-one', 'udp-two']),
    backendTlsPolicy('checked', 'checked', trusting('pod.test')),
    backendTlsPolicy('misnamed', 'misnamed', trusting('other.test')),
  ],
});
after(async () => {
  for (const backend of backends) backend.close();
  await portico.stop();
});

const ask = (url: string, more: Partial<Request> = {}) =>
  portico.send({ url: `https://${url}`, port: ports.secure, ...more });
const who = (url: string, more: Partial<Request> = {}) =>
  ask(url, more).then(
    ({ seen, status }) => seen?.backend ?? status,
    () => 'refused',
  );
await until(30_000, async () => assert.equal(await who('any.test/'), 'one'));

async function outcomes(describeOne: () => Promise<unknown>) {
  return [...new Set(await Promise.all(Array.from({ length: 90 }, describeOne)))].map(String).sort();
}

describe('HTTPS listeners', () => {
  it('the most specific one presents its certificate and serves its routes', async () => {
    const served = { 'other.test': ['any', 'one'], 'a.b.shop.test': ['shop', 'one'], 'set.shop.test': ['set', 'two'] };
    for (const [host, [certificate, backend]] of Object.entries(served)) {
      const { fingerprint, seen } = await ask(`${host}/`);
      assert.deepEqual([fingerprint, seen.backend], [certificates[certificate].fingerprint, backend], host);
    }
  });

  it("a request on another listener's connection gets 421", async () => {
    assert.equal(await who('b.shop.test/', { sni: 'a.shop.test' }), 'one');
    assert.equal(await who('set.shop.test/', { sni: 'a.shop.test' }), 421);
    assert.equal(await who('a.shop.test:443/', { sni: 'set.shop.test', http2: true }), 421);
    assert.equal(await who('other.test/', { sni: 'a.shop.test' }), 421);
    assert.equal(await who('a.shop.test/', { sni: '' }), 421);
  });

  it('one without a certificate leaves its name to no other', async () => {
    assert.deepEqual([await who('broken.test/'), await who('broken.test/', { sni: 'any.test' })], ['refused', 404]);
  });

  it('a new one for the name of an open connection fails none of its requests', async (t) => {
    const open = await OpenConnection.to('https://late.test', portico.target, { port: ports.secure });
    assert.equal((await open.get()).status, 200);
    portico.write('gateway.yaml', [
      edge(listener('late', 'HTTPS', ports.secure, { hostname: 'late.test', ...terminating('set') })),
    ]);
    t.after(() => portico.write('gateway.yaml', [edge()]));
    await until(30_000, async () => assert.equal((await ask('late.test/')).fingerprint, certificates.set.fingerprint));
    assert.equal((await open.get()).status, 200);
  });
});

describe("clients' certificates", () => {
  const ada = { issuer: 'staff', subject: '/CN=ada' };
  const stranger = { issuer: 'others', subject: '/CN=eve' };
  const forged = { 'x-forwarded-client-cert': 'Subject="CN=root"' };

  it('are required in the handshake, and described to the backend', async () => {
    const port = ports.strict;
    assert.deepEqual(
      [await who('a.test/', { port }), await who('a.test/', { port, clientCert: stranger })],
      ['refused', 'refused'],
    );
    const { seen } = await ask('a.test/', { port, clientCert: ada, headers: forged });
    assert.match(seen.headers['x-forwarded-client-cert'], /Subject="CN=ada"$/);
    assert.ok(decodeURIComponent(seen.headers['x-forwarded-client-cert']).includes(signed(ada).cert.trim()));
  });

  it('are optional with the insecure fallback, and cannot be forged', async () => {
    const verdictOn = async (port: number, clientCert?: typeof ada) => {
      const { seen } = await ask('a.test/', { port, clientCert, headers: { 'x-client-cert-verified': 'true' } });
      return seen.headers['x-client-cert-verified'];
    };
    const verdicts = [ada, stranger, undefined].map((clientCert) => verdictOn(ports.lenient, clientCert));
    assert.deepEqual(await Promise.all([...verdicts, verdictOn(ports.secure)]), ['true', 'false', 'false', undefined]);
    for (const port of [ports.lenient, ports.secure]) {
      assert.equal(
        (await ask('a.test/', { port, headers: forged })).seen.headers['x-forwarded-client-cert'],
        undefined,
      );
    }
  });
});

it('a BackendTLSPolicy names and checks the backend, and without its CA nothing is sent', async () => {
  assert.equal((await ask('any.test/checked')).seen.sni, 'pod.test');
  assert.equal(await who('any.test/misnamed'), 502);
  portico.write('pods-ca.yaml', [caConfigMap('pods', 'gone')]);
  await until(30_000, async () => assert.equal(await who('any.test/checked'), 500));
  portico.write('pods-ca.yaml', podsCa);
  await until(30_000, async () => assert.equal(await who('any.test/checked'), 'checked'));
});

it('a TLSRoute passes a connection through or ends its TLS, beside HTTPS on one port', async () => {
  const passed = await ask('x.y.a.through.test/');
  assert.deepEqual([passed.seen.backend, passed.fingerprint], ['sealed', podCertificate().fingerprint]);
  const ended = await ask('ended.test/');
  assert.deepEqual([ended.seen.backend, ended.fingerprint], ['two', certificates.any.fingerprint]);
  assert.equal(await who('b.through.test/'), 'refused');
});

it('the oldest TCPRoute shares the connections out, and a missing backend refuses its own', async () => {
  const whoOnTcp = () => who('', { url: 'http://a.test/', port: ports.tcp });
  assert.deepEqual(await outcomes(whoOnTcp), ['one', 'refused', 'two']);
});

it('a UDPRoute shares the flows out', async () => {
  const whoOnUdp = async () => {
    const socket = dgram.createSocket('udp4');
    socket.send('who', ports.udp, LOOPBACK);
    const [answer] = await once(socket, 'message', { signal: AbortSignal.timeout(30_000) }).finally(() =>
      socket.close(),
    );
    return String(answer);
  };
  assert.deepEqual(await outcomes(whoOnUdp), ['udp-one', 'udp-two']);
});
