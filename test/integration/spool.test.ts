// Uploads without a length on routes with a large limit, which pass through the sidecar.
import assert from 'node:assert/strict';
import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { after, it } from 'node:test';
import { podCertificate } from '../rig/certificates.ts';
import { LOOPBACK, startEcho } from '../rig/loopback.ts';
import { ingressObject } from '../rig/objects.ts';
import { until } from '../rig/wait.ts';
import { serviceFor, settings, site, start } from './options/fixture.ts';
import { answering, head200, RawPod } from './wire/fixture.ts';

const MIB = 2 ** 20;
const LIMIT_MIB = 200;

const digestOf = (bytes: Buffer): string => createHash('sha1').update(bytes).digest('hex');

async function digesting(request: http.IncomingMessage, response: http.ServerResponse): Promise<void> {
  const body = Buffer.concat(await request.toArray().catch(() => []));
  response.end(`${request.url} ${request.headers['content-length']} ${digestOf(body)}`);
}

const [app, raw] = [await startEcho('app'), new RawPod()];
const [alive, dead, impatient] = [http.createServer(digesting), net.createServer(), http.createServer(digesting)];
const stalled = net.createServer({ pauseOnConnect: true });
const portico = await start(
  [
    settings({ 'proxy-body-size': '0', 'eject-failing-pods': 'false' }),
    ...app.objects,
    ...(await serviceFor('raw', raw.server)),
    ...(await serviceFor('mixed', alive, dead)),
    ...(await serviceFor('impatient', impatient)),
    ...(await serviceFor('stalled', stalled)),
    ...(await serviceFor('secure', https.createServer(podCertificate(), digesting))),
    ...['app', 'raw', 'mixed', 'impatient', 'stalled'].map((name) => site(name, name)),
    site('secure', 'secure', { 'backend-protocol': 'HTTPS' }),
    site('limited', 'app', { 'proxy-body-size': '2m' }),
    site('denied', 'app', { 'denylist-source-range': '0.0.0.0/0' }),
    site('once', 'mixed', { 'proxy-next-upstream': 'off' }),
    ingressObject({ name: 'wild', host: '*.wild.test', service: 'app' }),
  ],
  [`--spool-limit-mib=${LIMIT_MIB}`],
);
dead.close();
after(() => portico.stop());

function beginUpload(host: string, path = '/'): http.ClientRequest {
  const options = { host: LOOPBACK, port: portico.target.http, method: 'POST', path, agent: false };
  const request = http.request({ ...options, headers: { host: `${host}.test` } }).on('error', () => {});
  request.flushHeaders();
  return request;
}

async function answerTo(request: http.ClientRequest): Promise<string> {
  const [response] = await once(request, 'response');
  return `${response.statusCode} ${Buffer.concat(await response.toArray())}`;
}

const upload = (host: string, bodyBytes: number) =>
  portico.send({ url: `http://${host}.test/`, method: 'POST', chunked: true, bodyBytes });

it('the pod gets the same bytes and path, though another pod is dead', async () => {
  const body = randomBytes(100_000);
  for (let round = 0; round < 10; round++) {
    const answer = await answerTo(beginUpload('mixed', '//a/../b?c=http://d').end(body));
    assert.equal(answer, `200 //a/../b?c=http://d ${body.length} ${digestOf(body)}`);
  }
});

it('no other pod is tried where the Ingress says so', async () => {
  const statuses = new Set<number>();
  await until(20_000, async () => {
    statuses.add((await upload('once', 10)).status);
    assert.deepEqual([...statuses].sort(), [200, 502]);
  });
});

it('headers keep their case both ways, and the pod sees none of the detour', async () => {
  const socket = net.connect(portico.target.http, LOOPBACK);
  const head = ['PUT /a HTTP/1.1', 'Host: raw.test', 'Transfer-Encoding: chunked', 'SOAPAction: list'];
  const forged = 'X-Envoy-Spool-Target: 127.0.0.1:9';
  socket.write([...head, forged, answering(head200('X-API-key: 1')), '', '1', 'a', '0', '', ''].join('\r\n'));
  assert.match(String(await once(socket, 'data')), /^HTTP\/1.1 200 .*^X-API-key: 1\r$/ms);
  socket.destroy();
  assert.match(raw.heads.at(-1), /^PUT \/a HTTP\/1.1\r$.*^SOAPAction: list\r$/ms);
  assert.doesNotMatch(raw.heads.at(-1), /spool|chunked/i);
});

it('every kind of host spools, and the next request goes straight to the pod', async () => {
  for (const host of ['app', 'APP', 'a.wild']) {
    const { headers } = (await upload(host, 2 * MIB)).seen;
    assert.deepEqual([headers['content-length'], headers.connection], [String(2 * MIB), 'close']);
    assert.equal((await portico.send({ url: `http://${host}.test/` })).seen.headers.connection, undefined);
  }
});

it('guards and the limit of the route apply, and an HTTPS backend gets the body streamed', async () => {
  assert.equal((await upload('denied', 10)).status, 403);
  assert.equal((await upload('limited', 3 * MIB)).status, 413);
  assert.match(await answerTo(beginUpload('secure').end('a')), /^200 \/ undefined /);
});

it('a pod that gives up on the unfinished head is called again', async () => {
  const request = beginUpload('impatient');
  request.write('slow');
  const [first] = await once(impatient, 'connection');
  await once(first.end('HTTP/1.1 408 Request Timeout\r\n\r\n'), 'finish');
  first.destroy();
  assert.equal(await answerTo(request.end('ly')), `200 / 6 ${digestOf(Buffer.from('slowly'))}`);
});

it('a body waits on disk for a pod that does not read, up to the limit, and goes with its client', async () => {
  const heap = async () =>
    Number((await (await fetch(`http://${LOOPBACK}:${portico.target.admin}/memory`)).json()).allocated);
  const before = await heap();
  const waiting = beginUpload('stalled');
  await once(waiting.end(Buffer.alloc((LIMIT_MIB - 20) * MIB)), 'finish');
  assert.ok((await heap()) - before < 10 * MIB);
  await until(20_000, async () => assert.equal((await upload('app', 21 * MIB)).status, 503));
  waiting.destroy();
  await until(20_000, async () => assert.equal((await upload('app', 21 * MIB)).status, 200));
  assert.ok(portico.logs().some(({ msg }) => msg.includes('Raise --spool-limit-mib')));
});
