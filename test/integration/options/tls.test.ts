import assert from 'node:assert/strict';
import { constants } from 'node:crypto';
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

/** Connects, and gives what resumes the session, as well as whether the one that was offered did. */
async function connectWith(options: tls.ConnectionOptions) {
  const { address: host, https: port } = portico.target;
  const socket = tls.connect({ host, port, servername: 'plain.test', rejectUnauthorized: false, ...options });
  let session = options.session;
  socket.on('session', (issued) => {
    session = issued;
  });
  await once(socket, 'secureConnect');
  const isResumed = socket.isSessionReused();
  // A TLS 1.3 ticket comes with the first answer.
  socket.write('GET / HTTP/1.1\r\nHost: unknown.test\r\nConnection: close\r\n\r\n');
  await once(socket.resume(), 'close');
  return { session, isResumed };
}

const WAYS_TO_RESUME: Record<string, tls.ConnectionOptions> = {
  id: { maxVersion: 'TLSv1.2', secureOptions: constants.SSL_OP_NO_TICKET },
  ticket: { maxVersion: 'TLSv1.2' },
  'TLS 1.3': { minVersion: 'TLSv1.3' },
};

async function waysThatResume(): Promise<string[]> {
  const ways: string[] = [];
  for (const [way, options] of Object.entries(WAYS_TO_RESUME)) {
    const { session } = await connectWith(options);
    if ((await connectWith({ ...options, session })).isResumed) ways.push(way);
  }
  return ways;
}

it('ssl-session-cache and ssl-session-tickets decide how a session can be resumed', async () => {
  const cases: [data: Record<string, string>, ways: string[]][] = [
    [{}, ['id', 'ticket', 'TLS 1.3']],
    [{ 'ssl-session-cache': 'false' }, ['ticket', 'TLS 1.3']],
    // A client that gets no ticket falls back on the id.
    [{ 'ssl-session-tickets': 'false' }, ['id', 'ticket']],
    [{ 'ssl-session-cache': 'false', 'ssl-session-tickets': 'false' }, []],
  ];
  for (const [data, ways] of cases) {
    portico.write('objects.yaml', [...objects, settings(data)]);
    await until(20_000, async () => assert.deepEqual(await waysThatResume(), ways));
  }
});

it('ssl-session-timeout ends a TLS 1.2 session', async () => {
  portico.write('objects.yaml', [...objects, settings({ 'ssl-session-timeout': '2s' })]);
  const { id, ticket } = WAYS_TO_RESUME;
  await until(20_000, async () => assert.equal((await waysThatResume()).length, 3));
  const expires = async (options: tls.ConnectionOptions) => {
    const { session } = await connectWith(options);
    await until(20_000, async () => assert.equal((await connectWith({ ...options, session })).isResumed, false), 200);
  };
  await Promise.all([expires(id), expires(ticket)]);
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
