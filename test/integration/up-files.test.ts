import assert from 'node:assert/strict';
import { X509Certificate } from 'node:crypto';
import { renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import { connect } from 'node:tls';
import { FilePortico, writeFolder } from '../rig/files.ts';
import { LOOPBACK, type LoopbackBackend, startEcho } from '../rig/loopback.ts';
import { ingressObject } from '../rig/objects.ts';
import { until } from '../rig/wait.ts';

describe('portico up on files', () => {
  const backends: Record<string, LoopbackBackend> = {};
  let portico: FilePortico;

  const server = (name: string, weight?: unknown, host = LOOPBACK) => ({
    address: `${host}:${backends[name].port}`,
    weight,
  });
  const list = (...servers: object[]) =>
    JSON.stringify({ services: [{ name: 'shop', path: '/shop/', servers }] }, null, 2);
  const backendOf = async (url: string) => (await portico.send({ url })).seen?.backend;
  const leadsTo = (url: string, name: string) =>
    until(20_000, async () => assert.equal(await backendOf(url), name), 20);
  const isLogged = (pattern: RegExp) => until(20_000, () => assert.match(portico.program.stderr(), pattern), 20);
  const SHOP = 'http://any.test/shop/cart';

  async function countOf(name: string, requests: number): Promise<number> {
    let count = 0;
    for (let sent = 0; sent < requests; sent++) if ((await backendOf(SHOP)) === name) count++;
    return count;
  }

  before(async () => {
    for (const name of ['one', 'two', 'three']) backends[name] = await startEcho(name);
    const files = { 'services.json': list(server('one')), 'one.yaml': backends.one.objects };
    portico = await FilePortico.start(files, ['--concurrency=1']);
  });

  after(async () => {
    for (const backend of Object.values(backends)) backend.close();
    await portico.stop(/services\.json:\d+/);
  });

  it('prints its addresses', async () => {
    const { http, https, admin } = portico.target;
    await isLogged(new RegExp(`http://localhost:${http} and https://localhost:${https}[^]*http://127.0.0.1:${admin}`));
    await isLogged(/The web page is http:\/\/127\.0\.0\.1:\d+/);
  });

  it('passes the path on unchanged', async () => {
    assert.equal((await portico.send({ url: `${SHOP}?a=%20` })).seen?.path, '/shop/cart?a=%20');
  });

  it('follows a file that is saved in place, by rename and by a symlink swap', async () => {
    const file = join(portico.folder, 'services.json');
    writeFileSync(file, list(server('two')));
    await leadsTo(SHOP, 'two');
    portico.write('services.json', list(server('three')));
    await leadsTo(SHOP, 'three');
    for (const name of ['one', 'two']) {
      const elsewhere = writeFolder({ 'services.json': list(server(name)) });
      symlinkSync(join(elsewhere, 'services.json'), join(elsewhere, 'link'));
      renameSync(join(elsewhere, 'link'), file);
      await leadsTo(SHOP, name);
    }
  });

  it('shares requests 3 to 1, and stops those of a server that is removed', async () => {
    portico.write('services.json', list(server('one', 3), server('three', 1)));
    await leadsTo(SHOP, 'three');
    const share = await countOf('one', 80);
    assert.ok(share >= 58 && share <= 62, `${share} of 80 went to the server of weight 3`);
    portico.write('services.json', list(server('three', 1)));
    await until(20_000, async () => assert.equal(await countOf('three', 12), 12));
  });

  it('reaches a server by name', async () => {
    portico.write('services.json', list(server('two', 1, 'localhost')));
    await leadsTo(SHOP, 'two');
  });

  it('refuses a bad file with its line, and keeps serving what it had', async () => {
    portico.write('services.json', list(server('one', 'banana')));
    await isLogged(/services\.json:9: .*banana/);
    portico.write('web.yaml', [ingressObject({ name: 'web', host: 'web.test', service: 'one' })]);
    await leadsTo('http://web.test/', 'one');
    assert.equal(await backendOf(SHOP), 'two');
  });

  it('logs a problem when it appears, once, with its file and line', async () => {
    const lost = ingressObject({ name: 'lost', host: 'lost.test', service: 'nowhere' });
    portico.write('lost.yaml', [lost]);
    await isLogged(/lost\.yaml:\d+: Ingress default\/lost: spec\.rules\[0\].*nowhere/);
    portico.write('lost.yaml', [
      lost,
      ingressObject({ name: 'found', host: 'lost.test', service: 'one', paths: ['/a'] }),
    ]);
    await leadsTo('http://lost.test/a', 'one');
    assert.equal(portico.logs().filter(({ reason }) => reason === 'MissingService').length, 1);
  });

  it('serves a self-signed certificate to a name that has none', async () => {
    const socket = connect({ host: LOOPBACK, port: portico.target.https, rejectUnauthorized: false });
    await new Promise((resolve, reject) => socket.once('secureConnect', resolve).once('error', reject));
    const certificate = new X509Certificate(socket.getPeerCertificate().raw);
    socket.destroy();
    assert.equal(certificate.subjectAltName, 'DNS:ingress.local');
    assert.equal(certificate.verify(certificate.publicKey), true);
    const now = Date.now();
    assert.ok(Date.parse(certificate.validFrom) < now && now < Date.parse(certificate.validTo), 'it is valid now');
  });

  it("lets Envoy's admin page be read, and not stop Envoy or change its settings", async () => {
    const statusOf = async (method: string, path: string) =>
      (await fetch(`http://${LOOPBACK}:${portico.target.admin}${path}`, { method })).status;
    for (const path of ['/', '/ready', '/stats/prometheus', '/config_dump?include_eds', '/clusters']) {
      assert.equal(await statusOf('GET', path), 200, path);
    }
    for (const path of ['/quitquitquit', '/runtime_modify?a=b', '/logging?level=trace']) {
      assert.equal(await statusOf('POST', path), 403, path);
    }
  });
});
