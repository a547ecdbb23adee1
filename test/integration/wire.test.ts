// Details of HTTP in which Envoy, left to itself, differs from nginx.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { connect } from 'node:http2';
import { after, it } from 'node:test';
import { startEcho } from '../rig/loopback.ts';
import { ingressObject } from '../rig/objects.ts';
import { serviceFor, settings, site, start } from './options/fixture.ts';
import { answering, exchange, head200, RawPod } from './wire/fixture.ts';

const [app, grpc, pod] = [await startEcho('app'), await startEcho('grpc', { protocol: 'h2c' }), new RawPod()];
const portico = await start([
  settings({
    'allow-snippet-annotations': 'true',
    'annotations-risk-level': 'Critical',
    'block-referers': '~spam',
    'otlp-collector-host': '127.0.0.1',
    'otlp-collector-port': '9',
  }),
  ...app.objects,
  ...grpc.objects,
  ...(await serviceFor('raw', pod.server)),
  site('raw', 'raw'),
  site('insistent', 'raw', { 'proxy-next-upstream': 'error http_503' }),
  site('paged', 'raw', { 'custom-http-errors': '404', 'default-backend': 'app', 'proxy-body-size': '0' }),
  site('app', 'app'),
  site('unlimited', 'app', { 'proxy-body-size': '0' }),
  site('buffered', 'app', { 'proxy-body-size': '8m', 'proxy-request-buffering': 'on' }),
  site('small', 'app', { 'proxy-body-size': '1k' }),
  site('streamed', 'app', { 'proxy-request-buffering': 'off' }),
  site('grpc', 'grpc', { 'backend-protocol': 'GRPC' }),
  site('denied', 'app', { 'denylist-source-range': '0.0.0.0/0' }),
  site('worded', 'app', { 'configuration-snippet': 'return 403 "not today";' }),
  site('missing', 'missing'),
  ingressObject({ name: 'wild', host: '*.wild.test', service: 'app' }),
  ingressObject({ name: 'hostless', paths: ['/hostless'], service: 'app' }),
]);
after(() => portico.stop());

const ask = (...lines: string[]) => exchange(portico, 'GET / HTTP/1.1', 'Host: raw.test', ...lines);

it('header names keep their case both ways, and the reason phrase its words', async () => {
  const answer = await ask('SOAPAction: list', answering(head200('X-API-key: 1').replace('OK', 'Fine by me')));
  assert.match(answer, /^HTTP\/1.1 200 Fine by me\r\n.*^X-API-key: 1\r$/ms);
  assert.match(pod.heads.at(-1), /^SOAPAction: list\r$.*^X-Forwarded-For: /ms);
});

it('Referer and X-Request-ID arrive as sent, and a guard sees the same Referer', async () => {
  const id = '0f8fad5b-d9cb-769f-a165-70867728950e';
  for (const referer of ['https://a.test/#top', 'https://ada@a.test/', 'no url', 'android-app://com.shop']) {
    const { seen } = await portico.send({ url: 'http://app.test/', headers: { referer, 'x-request-id': id } });
    assert.deepEqual([seen.headers.referer, seen.headers['x-request-id']], [referer, id]);
  }
  assert.equal((await portico.send({ url: 'http://app.test/', headers: { referer: 'http://spam/#x' } })).status, 403);
});

it('of a repeated Location or Content-Type the first counts, and a comma within one stays', async () => {
  const cases = [
    ['Location', '/first', '/second'],
    ['Location', 'https://a.test/1,2', 'http://b.test/'],
    ['Location', 'https://a.test/?to=a,b', 'https://a.test/?to=a,b'],
    ['Location', '/map/@1,2?from=/a,/b,https://c.test/'],
    ['Content-Type', 'text/html; charset=utf-8', 'text/plain'],
    ['Content-Type', 'video/mp4; codecs="a,audio/b"'],
  ];
  for (const [name, ...values] of cases) {
    const answer = await ask(answering(head200(...values.map((value) => `${name}: ${value}`))));
    assert.deepEqual(answer.match(new RegExp(`^${name}: .*`, 'gim')), [`${name}: ${values[0]}`]);
  }
});

it('the headers that speak to nginx do not reach the client', async () => {
  assert.doesNotMatch(await ask(answering(head200('X-Accel-Buffering: no', 'X-Accel-Expires: 0'))), /accel/i);
});

it('any method passes that nginx lets pass', async () => {
  const statusOf = async (method: string) =>
    (await exchange(portico, `${method} / HTTP/1.1`, 'Host: raw.test')).slice(9, 12);
  const expected = { FLUSH_ALL: '200', 'VERSION-CONTROL': '200', PROPFIND: '200', post: '400', TRACE: '405' };
  for (const [method, status] of Object.entries(expected)) assert.equal(await statusOf(method), status, method);
  assert.equal((await portico.send({ url: 'https://app.test/', method: 'post', http2: true })).status, 400);
});

it('any upgrade passes on every kind of host, and through its guards', async () => {
  const upgrade = (url: string) => portico.send({ url, websocket: true, headers: { upgrade: 'backup/1' } });
  for (const url of ['http://app.test/', 'https://APP.test:443/', 'http://a.wild.test/', 'http://any/hostless']) {
    const { status, seen } = await upgrade(url);
    assert.deepEqual([status, seen?.headers.upgrade], [101, 'backup/1'], url);
  }
  assert.equal((await upgrade('http://denied.test/')).status, 403);
  const { status } = await portico.send({ url: 'http://denied.test/', headers: { upgrade: 'app.test:' } });
  assert.equal(status, 403, 'an Upgrade header must not choose the host');
});

it('a request is not repeated after an answer that Envoy cannot take, but is after none', async () => {
  const attempts = async (host: string, answer: string) => {
    pod.heads.length = 0;
    const reply = await exchange(portico, 'DELETE /1 HTTP/1.1', `Host: ${host}.test`, answering(answer));
    return `${reply.slice(9, 12)} after ${pod.heads.length}`;
  };
  for (const host of ['raw', 'insistent']) {
    assert.equal(await attempts(host, 'HTTP/1.1 204 No Content\r\nContent-Length: 2\r\n\r\n{}'), '502 after 1');
    assert.equal(await attempts(host, head200('X-Odd[]: a\x01')), '502 after 1');
    assert.equal(await attempts(host, ''), '502 after 3');
  }
  assert.equal(await attempts('insistent', head200().replace('200', '503')), '503 after 3');
});

it('a body without a length gets one, unless it is to be streamed', async () => {
  const upload = (host: string, bodyBytes: number, http2 = false) =>
    portico.send({ url: `https://${host}.test/`, method: 'POST', chunked: true, bodyBytes, http2 });
  for (const http2 of [false, true]) {
    for (const [host, bodyBytes] of [
      ['app', 5],
      ['app', 1_000_000],
      ['buffered', 5_000_000],
      ['unlimited', 5],
      ['unlimited', 40_000_000],
    ] as const) {
      const { seen } = await upload(host, bodyBytes, http2);
      const { 'content-length': length, 'transfer-encoding': framing } = seen.headers;
      assert.deepEqual([seen.bodyBytes, length, framing], [bodyBytes, String(bodyBytes), undefined]);
    }
  }
  assert.equal((await upload('small', 2000)).status, 413);
  assert.equal((await upload('streamed', 2000)).seen.headers['transfer-encoding'], 'chunked');
  assert.equal((await upload('grpc', 2000)).seen.headers['content-length'], undefined);
  for (let round = 0; round < 5; round++) assert.equal((await upload('unknown', 900_000, true)).status, 404);
});

it('a body that trailers follow reaches the backend once', async () => {
  pod.heads.length = 0;
  const session = connect(`https://127.0.0.1:${portico.target.https}`, { rejectUnauthorized: false });
  const stream = session.request({ ':method': 'POST', ':authority': 'raw.test' }, { waitForTrailers: true });
  stream.on('wantTrailers', () => stream.sendTrailers({ checksum: '1' })).end('hello');
  await once(stream, 'response');
  session.destroy();
  assert.match(pod.heads.join(''), /^content-length: 5\r$/im);
  assert.doesNotMatch(pod.heads.join(''), /hellohello/);
});

it("the proxy's own answers are pages in nginx's words, unless they have a text or go to a gRPC client", async () => {
  const titles = { unknown: '404 Not Found', missing: '503 Service Temporarily Unavailable', denied: '403 Forbidden' };
  for (const [host, title] of Object.entries(titles)) {
    const { headers, body } = await portico.send({ url: `http://${host}.test/` });
    assert.deepEqual([headers['content-type'], /<title>(.*)<\/title>/.exec(body)?.[1]], ['text/html', title]);
  }
  assert.equal((await portico.send({ url: 'http://worded.test/' })).body, 'not today');
  const call = { method: 'POST', http2: true, headers: { 'content-type': 'application/grpc' } };
  const { headers } = await portico.send({ url: 'https://denied.test/', ...call });
  assert.deepEqual([headers['grpc-status'], headers['grpc-message']], ['7', '403 Forbidden']);
});

it('an answer without a body is passed on where no error page can be fetched, as for an unfinished request', async () => {
  for (const unfinished of [['Upgrade: websocket', 'Connection: upgrade'], ['Content-Length: 100']]) {
    const answer = answering(head200().replace('200', '404'));
    assert.match(await exchange(portico, 'GET / HTTP/1.1', 'Host: paged.test', ...unfinished, answer), /^HTTP.1.1 404/);
  }
});
