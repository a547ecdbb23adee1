import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import type { Browser, Page } from 'puppeteer-core';
import { Scheduler } from '../../src/incremental/scheduler.ts';
import { silentLogger } from '../../src/support/log.ts';
import { startWebPage, type WebPage } from '../../src/web/server.ts';
import type { ProxyStatus } from '../../src/xds/connection.ts';
import { lackingBrowser, launchBrowser, readerOf } from '../rig/browser.ts';
import { selfSigned } from '../rig/certificates.ts';
import { send } from '../rig/client.ts';
import { LOOPBACK } from '../rig/loopback.ts';
import { World } from '../unit/ingress/fixture.ts';

const MARKUP = '<img/src=x/onerror=alert(1)>';
const HASH = '{SHA}W6ph5Mm5Pz8GgiULbPgzG37mj9g=';
const MANY = 5000;

const pair = selfSigned(['shop.test']);
const proxies: ProxyStatus[] = [
  { id: 'envoy-a', address: '10.0.9.1', since: new Date(), inSync: true, lagging: false, resourcesSent: 1 },
  { id: MARKUP, address: '10.0.9.2', since: new Date(), inSync: false, lagging: true, resourcesSent: 1 },
];

const world = new World()
  .service('app', ['10.0.0.1', '10.0.0.2'])
  .service('next', ['10.0.1.1'])
  .service('bulk', ['10.0.2.1'])
  .secret('default/shop-tls', { 'tls.crt': pair.cert, 'tls.key': pair.key })
  .secret('default/users', { auth: `ada:${HASH}` })
  .ingress({ name: 'shop', host: 'shop.test', paths: ['/', '/api'], tls: 'shop-tls' })
  .ingress({
    name: 'shop-next',
    host: 'shop.test',
    paths: ['/api'],
    service: 'next',
    annotations: { canary: true, 'canary-weight': 20, 'canary-by-header': 'x-key', 'canary-by-header-value': 'hush-1' },
  })
  .ingress({
    name: 'vault',
    host: 'vault.test',
    service: 'bulk',
    annotations: {
      'auth-type': 'basic',
      'auth-secret': 'users',
      'auth-url': 'http://auth.test/check?token=hush-2',
      'configuration-snippet': `if ($http_x_origin != "hush-3") { return 403; }
        if ($args ~ "key=hush-4") { return 200 "hush-5"; }
        proxy_set_header Authorization "Bearer hush-6";`,
    },
  })
  .ingress({
    name: 'faulty',
    host: 'faulty.test',
    service: 'gone',
    paths: [{ path: `/${MARKUP}`, type: 'ImplementationSpecific' }],
    annotations: {
      'configuration-snippet': 'proxy_set_header Authorization "Bearer hush-7"; lua_thing hush-8;',
    },
  })
  .ingress({
    name: 'garbled',
    host: 'garbled.test',
    annotations: { 'server-snippet': 'set $key "hush-11', 'auth-url': 'auth.test?token=hush-12' },
  });
for (let at = 0; at < MANY; at++) world.ingress({ name: `bulk-${at}`, host: `z${at}.test`, service: 'bulk' });

const scheduler = new Scheduler(world.graph);
let site: WebPage;

function get(path: string, { host = 'localhost', method = 'GET' } = {}) {
  const target = { address: LOOPBACK, http: Number(new URL(site.url).port), https: 0 };
  return send({ url: `http://${host}${path}`, method }, target);
}

const api = async (path: string) => JSON.parse((await get(`/api/${path}`)).body);

before(async () => {
  const { graph, translation, objects } = world;
  const routing = { ...translation, ingresses: objects.ingresses };
  const shown = { graph, scheduler, routing, proxies: () => proxies, isReady: () => true, lostWatches: () => [] };
  site = await startWebPage({ ...shown, host: LOOPBACK, port: 0, log: silentLogger });
  assert.equal((await get('/api/routes')).status, 503, 'before the first batch');
  world.graph.settle();
  scheduler.start();
});
after(() => site.close());

describe('the server', () => {
  test('answers only to loopback names, and only reads', async () => {
    for (const host of ['localhost:9', 'LOCALHOST', '127.0.0.1:80', '[::1]:8']) {
      assert.equal((await get('/api/status', { host })).status, 200, host);
    }
    for (const host of ['rebound.test', '127.0.0.1.rebound.test', 'localhost.rebound.test', '10.0.0.1']) {
      assert.equal((await get('/api/status', { host })).status, 403, host);
    }
    assert.equal((await get('/api/status', { method: 'POST' })).status, 405);
  });

  test('serves no file from outside its folder', async () => {
    for (const path of ['/../package.json', '/..%2fbiome.json', '/../dist/cli/main.js', '//main.js', '/none.js']) {
      assert.equal((await get(path)).status, 404, path);
    }
    assert.match(
      String((await get('/')).headers['content-security-policy']),
      /^default-src 'none'; script-src 'self';/,
    );
  });

  test('searches and pages by itself', async () => {
    const first = await api('routes?q=bulk-');
    assert.deepEqual([first.total, first.rows.length], [MANY, 50]);
    assert.equal((await api('routes?q=bulk-&page=9999')).page, MANY / 50);
    assert.equal((await api('routes?page=-3')).page, 1);
    assert.equal((await api('routes?q=Z4999.TEST+bulk')).total, 1);
    assert.equal((await api('routes?q=default/shop-next')).total, 2, 'a canary is found by its name');
    const byPod = await api('routes?q=10.0.1.1');
    assert.deepEqual([...new Set(byPod.rows.map((row) => row.host))], ['shop.test']);
  });

  test('shows no key, hash or header value', async () => {
    const asked = new URLSearchParams({
      url: 'http://ada:hush-9@vault.test/',
      headers: 'X-Origin: hush-3\nCookie: id=hush-10',
    });
    const explanations = [asked, 'url=http://vault.test/', 'url=https://shop.test/api', 'url=faulty.test'];
    const paths = ['routes', 'problems', 'certificates', ...explanations.map((query) => `explain?${query}`)];
    const all = JSON.stringify(await Promise.all(paths.map(api)));
    for (const shown of ['the header x-origin', 'the header x-key', 'http://auth.test/check', 'lua_thing']) {
      assert.ok(all.includes(shown), `${shown} should be shown`);
    }
    assert.doesNotMatch(all, /hush|BEGIN/);
    for (const secret of [HASH.slice(5), String(pair.key.split('\n')[1])]) assert.ok(!all.includes(secret), secret);
  });
});

describe('the page', { skip: lackingBrowser() }, () => {
  let browser: Browser;
  let page: Page;
  const faults: string[] = [];
  const requested: string[] = [];
  const { textOf, shows } = readerOf(() => page);
  const focused = () => page.$eval(':focus', (found) => found.getAttribute('href') ?? found.id);

  before(async () => {
    browser = await launchBrowser();
    page = await browser.newPage();
    page.on('pageerror', (error) => faults.push(String(error)));
    page.on('console', (message) => /Policy|Trusted/.test(message.text()) && faults.push(message.text()));
    page.on('request', (request) => requested.push(request.url()));
    await page.goto(site.url);
  });
  after(() => browser?.close());

  test('shows routes with their shares and pods, a page at a time', async () => {
    await shows('#list', /shop\.test.*default\/app:80\s+80%\s+10\.0\.0\.1:8080.*default\/next:80\s+20%\s+canary/s);
    await shows('nav', /5,005 Ingresses, 5,004 hosts/);
    assert.equal((await page.$$('tbody tr')).length, 50);
    await page.click('#next');
    await shows('#range', /^51–100 of 5,00\d$/);
    await page.type('#search', 'z4321.test');
    await shows('#range', /^1–1 of 1$/);
    await shows('#list', /default\/bulk-4321/);
  });

  test('explains a request, and follows a change without being reloaded', async () => {
    await page.type('[name=url]', 'http://z4321.test/new\n');
    await shows('#explanation', /100% default\/bulk:80: 10\.0\.2\.1:8080/);
    world.ingress({ name: 'late', host: 'z4321.test', paths: ['/new'], service: 'gone' });
    await shows('#explanation', /503 Service Unavailable: the Service default\/gone does not exist/);
    await shows('#list', /default\/late/);
  });

  test('says what is wrong with a question', async () => {
    await page.locator('[name=url]').fill('ftp://shop.test');
    await page.keyboard.press('Enter');
    await shows('#explanation', /ftp:\/\/ is not served/);
    await page.locator('[name=url]').fill('http://shop.test:99999/');
    await page.keyboard.press('Enter');
    await shows('#explanation', /"99999" is not a port/);
  });

  test("shows problems, certificates and proxies, with users' text as text", async () => {
    const lists = {
      routes: /\/<img\/src=x\/onerror=alert\(1\)>/,
      problems: /error\s+Ingress default\/faulty.*<img/s,
      certificates: /expiring\s+default\/shop-tls\s+\d{4}-\d\d-\d\d\s+in 2 days\s+shop\.test/,
      proxies: /lagging\s+<img.*in sync\s+envoy-a/s,
    };
    for (const [name, expected] of Object.entries(lists)) {
      await page.click(`nav a[href="#${name}"]`);
      await shows('#list', expected);
      assert.equal(await page.$('main img'), null);
    }
    await shows('nav', /1 of 2 in sync/);
  });

  test('gives every control a name', async () => {
    await page.click('summary');
    const flatten = (node) => [node, ...(node.children ?? []).flatMap(flatten)];
    const nodes = flatten(await page.accessibility.snapshot());
    const controls = nodes.filter(({ role }) => /^(button|link|textbox|searchbox|combobox)$/.test(role));
    assert.equal(controls.length, 12);
    assert.deepEqual(
      controls.filter(({ name }) => !name),
      [],
    );
  });

  test('opens the problems of just one Ingress, and after Back the box and the list agree', async () => {
    for (const name of ['app-1', 'app-10', 'app-11']) world.ingress({ name, host: `${name}.test`, service: 'gone' });
    await page.click('nav a[href="#routes"]');
    await page.locator('#search').fill('app-1.test');
    await shows('#range', /^1–1 of 1$/);
    await shows('#list', /default\/app-1\s+1 problem/);
    await page.focus('#list a');
    await page.keyboard.press('Enter');
    await shows('#list', /^Severity.*Ingress default\/app-1\s/s);
    assert.equal(await textOf('#range'), '1–1 of 1');
    assert.equal(await focused(), 'list', 'the keyboard stays where the link was');

    await page.focus('#search');
    await page.goBack();
    await shows('#list', /^Host.*app-1\.test/s);
    assert.equal(await page.$eval('#search', (box) => box.value), 'app-1.test');
  });

  test('keeps the focus on a link while its row changes and others come before it', async () => {
    await page.locator('#search').fill('app-1');
    await shows('#range', /^1–3 of 3$/);
    await page.focus('#list a[href$="app-10"]');
    world.ingress({ name: 'app-1a', host: 'a.test' });
    world.ingress({ name: 'app-10', host: 'app-10.test', service: 'gone', annotations: { 'no-such-thing': 1 } });
    await shows('#list', /app-1a.*app-10\s+2 problems/s);
    assert.match(await focused(), /app-10$/);
  });

  test('fits a narrow screen, with every cell in sight', async () => {
    await page.setViewport({ width: 375, height: 700 });
    for (const [name, heading] of Object.entries({ routes: 'Path', problems: 'Object', certificates: 'Secret' })) {
      await page.locator(`nav a[href="#${name}"]`).click();
      await page.waitForSelector(`td[data-heading="${heading}"]`);
      const edges = await page.$$eval('body *', (all) => all.map((one) => one.getBoundingClientRect().right));
      assert.equal(Math.max(...edges) <= 375, true, name);
    }
    await page.setViewport({ width: 1280, height: 900 });
  });

  test('has text that stands out in light and in dark', async () => {
    const luminance = (hex: string) => {
      const [red, green, blue] = [1, 3, 5].map(
        (at) => ((Number.parseInt(hex.slice(at, at + 2), 16) / 255 + 0.055) / 1.055) ** 2.4,
      );
      return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
    };
    const colour = (name: string) =>
      page.$eval('body', (body, property) => getComputedStyle(body).getPropertyValue(property), `--${name}`);
    for (const scheme of ['light', 'dark']) {
      await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: scheme }]);
      const card = luminance(await colour('card'));
      assert.equal(card > 0.5, scheme === 'light');
      for (const name of ['text', 'muted', 'accent', 'good', 'warn', 'bad']) {
        const ratio = luminance(await colour(name)) / card;
        assert.ok(Math.max(ratio, 1 / ratio) >= 4.5, `${name} in ${scheme} falls short of WCAG AA`);
      }
    }
  });

  test('says so when the controller has gone', async () => {
    await page.locator('nav a[href="#proxies"]').click();
    await shows('#list', /in sync/);
    await site.close();
    await shows('#connection', /does not answer/);
    await shows('#alerts', /What is shown is from .* may be out of date/);
    assert.doesNotMatch(await textOf('main'), /in sync/);
    await page.click('nav a[href="#routes"]');
    await shows('.list', /^Routes.*cannot be shown while the controller does not answer/s);
  });

  test('has loaded nothing from elsewhere, and broken no rule of its own policy', () => {
    assert.ok(requested.length > 10, 'requests were recorded');
    assert.deepEqual(
      requested.filter((url) => !url.startsWith(site.url)),
      [],
    );
    assert.deepEqual(faults, []);
  });
});
