// Photographs the web page of `portico up`, in light and dark: npm run build && npx tsx scripts/screenshot.ts
import { fileURLToPath } from 'node:url';
import type { Page } from 'puppeteer-core';
import { obtainEnvoy } from '../src/launch/obtain-envoy.ts';
import { launchBrowser } from '../test/rig/browser.ts';
import { dated } from '../test/rig/certificates.ts';
import { FilePortico } from '../test/rig/files.ts';
import { freePorts, LOOPBACK } from '../test/rig/loopback.ts';
import { endpointSliceObject, ingressObject, serviceObject, tlsSecretObject } from '../test/rig/objects.ts';

const namespace = 'retail';
const shop = { namespace, host: 'shop.example.com' };
const INGRESSES = [
  { ...shop, name: 'shop', tls: 'shop-tls', service: 'web', paths: ['/', { path: '/api', service: 'api' }] },
  {
    ...shop,
    name: 'shop-next',
    service: 'api-next',
    paths: ['/api'],
    annotations: { canary: true, 'canary-weight': 20 },
  },
  {
    namespace,
    name: 'admin',
    host: 'admin.example.com',
    service: 'admin',
    annotations: { 'allowlist-source-range': '10.0.0.0/8', 'limit-rps': 20 },
  },
  { namespace, name: 'search', host: 'search.example.com', service: 'serach' },
];
const PODS = { web: 2, api: 2, 'api-next': 1, admin: 1 };

async function manifests(): Promise<object[]> {
  const backends = Object.entries(PODS).flatMap(([name, count], subnet) => {
    const service = { namespace, name, portName: 'http', port: 80, targetPort: 8080 };
    const addresses = Array.from({ length: count }, (_, at) => `192.0.2.${10 * (subnet + 1) + at}`);
    return [serviceObject(service), endpointSliceObject(service, addresses)];
  });
  const secret = tlsSecretObject(namespace, 'shop-tls', await dated([shop.host], -30, 60));
  return [...INGRESSES.map((short) => ingressObject(short)), ...backends, secret];
}

async function photograph(page: Page, url: string): Promise<void> {
  await page.setViewport({ width: 1360, height: 600, deviceScaleFactor: 1.25 });
  await page.goto(url);
  await page.type('[name=url]', 'https://shop.example.com/api/cart\n');
  await Promise.all(
    ['#explanation dl', '#list table', '#proxies-note .good'].map((part) => page.waitForSelector(part)),
  );
  await page.click('h1');
  for (const scheme of ['light', 'dark']) {
    await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: scheme }]);
    const path = fileURLToPath(new URL(`../docs/images/web-page-${scheme}.png`, import.meta.url));
    await page.screenshot({ path, fullPage: true });
    console.log(path);
  }
}

process.env.ENVOY = await obtainEnvoy({ log: console.error });
const { web } = await freePorts('web');
const portico = await FilePortico.start({ 'shop.yaml': await manifests() }, [`--web-port=${web}`]);
const browser = await launchBrowser();
try {
  await photograph(await browser.newPage(), `http://${LOOPBACK}:${web}/`);
} finally {
  await browser.close();
  await portico.stop();
}
