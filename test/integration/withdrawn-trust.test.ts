// Trust that is taken away ends on open connections too, and a harmless change fails none of their requests.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import net from 'node:net';
import { join } from 'node:path';
import { after, describe, it } from 'node:test';
import { authority, signed } from '../rig/certificates.ts';
import { FilePortico } from '../rig/files.ts';
import { freePorts, LOOPBACK, startEcho } from '../rig/loopback.ts';
import { OpenConnection } from '../rig/open-connection.ts';
import { scratch } from '../rig/scratch.ts';
import { until } from '../rig/wait.ts';
import { CONFIG_FLAG, configMap, secret, settings } from './guards/objects.ts';
import { serviceFor, site } from './options/fixture.ts';

const app = await startEcho('app');
const { tcp } = await freePorts('tcp');
const greeter = net.createServer((socket) => socket.once('data', (header) => socket.end(header)));
const fixed = [
  ...app.objects,
  ...(await serviceFor('greeter', greeter)),
  configMap('tcp', { [tcp]: 'default/greeter:80:PROXY:PROXY' }),
  site('open', 'app'),
  site('listed', 'app', { 'allowlist-source-range': '192.0.2.0/24' }),
];
const portico = await FilePortico.start({ 'fixed.yaml': fixed }, [CONFIG_FLAG, '--tcp-services-configmap=default/tcp']);
after(() => portico.stop());

// Envoy may answer before this is logged.
const page = await until(30_000, () => /The web page is ([^"]+)/.exec(portico.program.stderr())?.[1] ?? assert.fail());
let changes = 0;

/** Resolves once Envoy has taken in all of the change, listeners included. */
async function change(...objects: object[]): Promise<void> {
  const marker = `change${++changes}`;
  portico.write('changing.yaml', [...objects, site(marker, 'app')]);
  await until(30_000, async () => {
    assert.match(await (await fetch(`${page}api/routes?q=${marker}`)).text(), new RegExp(`${marker}\\.test`));
    assert.match(await (await fetch(`${page}api/proxies`)).text(), /"inSync":true/);
  });
}

const open = (url: string, options = {}) => OpenConnection.to(url, portico.target, options);

/** The status of the request with which the proxy closes the connection. Workers follow a change a moment later. */
async function lastAnswer(connection: OpenConnection, headers = {}) {
  return until(20_000, async () => {
    const answer = await connection.get(headers);
    assert.ok(answer.closes, 'the connection stays open');
    return answer;
  });
}

describe('client certificates', () => {
  const client = (issuer: string, name = 'ada') => ({ clientCert: { issuer, subject: `/CN=${name}` } });
  const trusting = (names: string[], more = {}) => [
    secret('ca', { 'ca.crt': names.map((name) => authority(name).cert).join(''), ...more }),
    site('staff', 'app', { 'auth-tls-secret': 'default/ca' }),
  ];

  async function admitted(options: object): Promise<OpenConnection> {
    return until(20_000, async () => {
      const connection = await open('https://staff.test', options);
      const { status, closes } = await connection.get();
      assert.deepEqual({ status, closes }, { status: 200, closes: false });
      return connection;
    });
  }

  function revoking(issuer: string, name: string): string {
    const { certFile, keyFile } = authority(issuer);
    const [config, database] = [join(scratch, 'ca.cnf'), join(scratch, 'ca.index')];
    writeFileSync(database, '');
    writeFileSync(config, `[ca]\ndefault_ca = own\n[own]\ndatabase = ${database}\ndefault_md = sha256\n`);
    const asCa = (...args: string[]) =>
      execFileSync('openssl', ['ca', '-config', config, '-cert', certFile, '-keyfile', keyFile, ...args], {
        stdio: 'pipe',
      });
    asCa('-revoke', signed(client(issuer, name).clientCert).certFile);
    return String(asCa('-gencrl', '-crldays', '2'));
  }

  it('a CA that is added fails nobody, and one that is removed fails only its own clients', async () => {
    await change(...trusting(['old']));
    const first = await admitted(client('old'));
    await change(...trusting(['old', 'new']));
    assert.equal((await lastAnswer(first)).status, 200);

    const [ofOld, ofNew] = [await admitted(client('old')), await admitted(client('new'))];
    await change(...trusting(['new']));
    assert.equal((await lastAnswer(ofOld)).status, 421);
    assert.equal((await lastAnswer(ofNew)).status, 200);
  });

  it('a revocation fails only the revoked client', async () => {
    await change(...trusting(['new']));
    const [ada, eve] = [await admitted(client('new')), await admitted(client('new', 'eve'))];
    await change(...trusting(['new'], { 'ca.crl': revoking('new', 'eve') }));
    assert.equal((await lastAnswer(eve)).status, 421);
    assert.equal((await lastAnswer(ada)).status, 200);
  });

  it('a connection from before the host asked for any is closed with its 421', async () => {
    await change(site('staff', 'app'));
    const connection = await admitted({});
    await change(...trusting(['new']));
    assert.equal((await lastAnswer(connection)).status, 421);
  });
});

describe('forwarded headers', () => {
  const FORWARDED = { 'x-forwarded-for': '192.0.2.7', 'x-forwarded-proto': 'https' };
  const believing = (ranges: string) => settings({ 'use-forwarded-headers': 'true', 'proxy-real-ip-cidr': ranges });

  async function believed(host: string, headers = FORWARDED): Promise<OpenConnection> {
    return until(20_000, async () => {
      const connection = await open(`http://${host}.test`, { from: '127.0.1.1' });
      const { seen, closes } = await connection.get(headers);
      assert.deepEqual([seen?.headers['x-real-ip'], closes], ['192.0.2.7', false]);
      return connection;
    });
  }

  it('once they are turned off, pass no list and reach no backend', async () => {
    await change(believing('127.0.1.0/24'));
    const [listed, unlisted] = [await believed('listed'), await believed('open')];
    await change(settings());
    assert.equal((await lastAnswer(listed, FORWARDED)).status, 421);
    const { seen } = await lastAnswer(unlisted, FORWARDED);
    assert.deepEqual([seen?.headers['x-real-ip'], seen?.headers['x-forwarded-proto']], ['127.0.1.1', 'http']);
  });

  it('of a proxy that stays trusted go on, but not those of one behind it that does not', async () => {
    const twoHops = { ...FORWARDED, 'x-forwarded-for': '192.0.2.7, 2001:db8::9' };
    await change(believing('127.0.1.0/24,2001:db8::/32'));
    const [near, far] = [await believed('listed'), await believed('listed', twoHops)];
    await change(believing('127.0.1.0/25,2001:db9::/32'));
    assert.equal((await lastAnswer(near, FORWARDED)).status, 200);
    assert.equal((await lastAnswer(far, twoHops)).status, 421);
  });
});

describe('a PROXY header', () => {
  const proxyProtocol = { client: '192.0.2.44', port: 443 };
  const from = (ranges: string, more = {}) =>
    settings({ 'use-proxy-protocol': 'true', 'proxy-real-ip-cidr': ranges, ...more });
  const ask = (host: string, peer: string, headers = {}) =>
    portico.send({ url: `http://${host}.test/`, from: peer, proxyProtocol, headers });

  async function streamed(peer: string): Promise<string> {
    const socket = net.connect({ host: LOOPBACK, port: tcp, localAddress: peer }).on('error', () => {});
    socket.write('PROXY TCP4 192.0.2.44 192.0.2.1 4000 5432\r\nhello');
    let answer = '';
    await new Promise((closed) => socket.on('data', (part) => (answer += part)).on('close', closed));
    return answer;
  }

  it("from a stranger changes neither the client's address nor its scheme, whatever else it sends", async () => {
    await change(from('127.0.1.0/28,127.0.9.9,192.0.2.44,fd00::/64', { 'use-forwarded-headers': 'true' }));
    await until(20_000, async () => assert.equal((await ask('listed', '127.0.1.1')).status, 200));
    assert.equal((await ask('listed', '127.0.9.9')).status, 200);
    const forged = { 'x-forwarded-for': '192.0.2.9', 'x-portico-believed': 'yes', 'x-forwarded-proto': 'https' };
    assert.equal((await ask('listed', '127.0.1.16', forged)).status, 403);
    const { headers } = (await ask('open', '127.0.1.16', forged)).seen;
    const told = ['x-real-ip', 'x-forwarded-for', 'x-forwarded-proto'].map((name) => headers[name]);
    assert.deepEqual(told, ['127.0.1.16', '127.0.1.16', 'http']);
    await until(20_000, () => assert.match(portico.program.stdout(), /^127\.0\.1\.16 .* 403 /m));
  });

  it("from a stranger does not reach a TCP service's backend", async () => {
    assert.match(await streamed('127.0.1.1'), /^PROXY TCP4 192\.0\.2\.44 /);
    assert.equal(await streamed('127.0.1.16'), '');
  });

  it('stops counting on an open connection when its sender is no longer trusted', async () => {
    await change(from('127.0.1.0/24'));
    const connection = await until(20_000, async () => {
      const opened = await open('http://listed.test', { from: '127.0.1.99', proxyProtocol });
      const { status, closes } = await opened.get();
      assert.deepEqual({ status, closes }, { status: 200, closes: false });
      return opened;
    });
    await change(from('127.0.2.0/24'));
    assert.equal((await lastAnswer(connection)).status, 421);
  });
});
