import assert from 'node:assert/strict';
import { once } from 'node:events';
import https from 'node:https';
import { after, before, it } from 'node:test';
import tls, { type TLSSocket } from 'node:tls';
import type { Manifest } from '../../rig/api.ts';
import { authority, selfSigned, signed } from '../../rig/certificates.ts';
import type { FilePortico } from '../../rig/files.ts';
import { tlsSecretObject } from '../../rig/objects.ts';
import { until } from '../../rig/wait.ts';
import { chained, serviceFor, settings, site, start } from './fixture.ts';

const AES128 = 'ECDHE-ECDSA-AES128-GCM-SHA256';
const AES256 = 'ECDHE-ECDSA-AES256-GCM-SHA384';
const CHACHA = 'ECDHE-ECDSA-CHACHA20-POLY1305';

const deepChain = chained(2);
const TO_POD = { 'backend-protocol': 'HTTPS', 'proxy-ssl-secret': 'root' };
const VERIFIED = { ...TO_POD, 'proxy-ssl-verify': 'on', 'proxy-ssl-name': 'pod.test' };
const ASKS_CLIENTS = { 'backend-protocol': 'HTTPS', 'auth-tls-secret': 'root' };

let portico: FilePortico;
let objects: Manifest[];

before(async () => {
  const pod = https.createServer(
    { ...deepChain, requestCert: true, rejectUnauthorized: false },
    (request, response) => {
      const socket = request.socket as TLSSocket;
      response.end(`${socket.getProtocol()} ${socket.getCipher().name} ${socket.getPeerCertificate().subject?.CN}`);
    },
  );
  const { cert, key } = signed({ issuer: 'root', subject: '/CN=proxy' });
  const stringData = { 'ca.crt': authority('root').cert, 'tls.crt': cert, 'tls.key': key };
  objects = [
    ...(await serviceFor('pod', pod)),
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'root' }, stringData },
    tlsSecretObject('default', 'cert', selfSigned(['plain.test', 'own.test', 'client-order.test'])),
    site('plain', 'pod', {}, 'cert'),
    site('own', 'pod', { 'ssl-ciphers': `${CHACHA}:${AES256}` }, 'cert'),
    site('client-order', 'pod', { 'ssl-ciphers': `${CHACHA}:${AES256}`, 'ssl-prefer-server-ciphers': false }, 'cert'),
    site('offered', 'pod', { ...VERIFIED, 'proxy-ssl-protocols': 'TLSv1.2', 'proxy-ssl-ciphers': CHACHA }),

    site('client-depth-1', 'pod', ASKS_CLIENTS),
    site('client-depth-2', 'pod', { ...ASKS_CLIENTS, 'auth-tls-verify-depth': 2 }),
  ];
  portico = await start([...objects, settings({})]);
});
after(() => portico.stop());

async function handshake(servername: string, options: tls.ConnectionOptions = {}) {
  const { address: host, https: port } = portico.target;
  const defaults = { rejectUnauthorized: false, maxVersion: 'TLSv1.2', ALPNProtocols: ['h2', 'http/1.1'] } as const;
  const socket = tls.connect({ host, port, servername, ...defaults, ...options });
  try {
    await once(socket, 'secureConnect');
    return { cipher: socket.getCipher().name, alpn: socket.alpnProtocol, hasTicket: Boolean(socket.getTLSTicket()) };
  } finally {
    socket.destroy();
  }
}

async function statusWith(host: string, identity: { cert: string; key: string }): Promise<number> {
  const { address, https: port } = portico.target;
  const request = https.get({
    host: address,
    port,
    headers: { host },
    rejectUnauthorized: false,
    agent: false,
    ...identity,
  });
  const [response] = await once(request, 'response');
  return response.resume().statusCode;
}

it("a host has ciphers of its own, in the server's order unless told otherwise", async () => {
  const ciphers = `${AES128}:${AES256}:${CHACHA}`;
  assert.equal((await handshake('own.test', { ciphers })).cipher, CHACHA);
  assert.equal((await handshake('client-order.test', { ciphers })).cipher, AES256);
  assert.equal((await handshake('plain.test', { ciphers: AES128 })).cipher, AES128);
  await assert.rejects(handshake('own.test', { ciphers: AES128 }));
});

it("the pod is offered the annotations' version, cipher and certificate", async () => {
  assert.equal((await portico.send({ url: 'http://offered.test/' })).body, `TLSv1.2 ${CHACHA} proxy`);
});

it("a client's chain may be only as deep as allowed", async () => {
  assert.equal(await statusWith('client-depth-1.test', chained(1)), 200);
  assert.equal(await statusWith('client-depth-1.test', deepChain), 400);
  assert.equal(await statusWith('client-depth-2.test', deepChain), 200);
});

it('the ConfigMap sets versions, ciphers, tickets and HTTP/2', async () => {
  const { alpn, hasTicket } = await handshake('plain.test');
  assert.deepEqual([alpn, hasTicket], ['h2', true]);
  const data = {
    'ssl-protocols': 'TLSv1.2',
    'ssl-ciphers': CHACHA,
    'ssl-session-tickets': 'false',
    'use-http2': 'false',
    'ssl-ecdh-curve': 'secp384r1:prime256v1',
    'ssl-session-cache': 'false',
  };
  portico.write('objects.yaml', [...objects, settings(data)]);
  await until(10_000, async () => {
    assert.deepEqual(await handshake('plain.test'), { cipher: CHACHA, alpn: 'http/1.1', hasTicket: false });
  });
  await assert.rejects(handshake('plain.test', { minVersion: 'TLSv1.3', maxVersion: 'TLSv1.3' }));
  await assert.rejects(handshake('plain.test', { ecdhCurve: 'X25519' }));
});
