// The page of `portico up` with Gateways and no Ingress.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lackingBrowser, launchBrowser, readerOf } from '../rig/browser.ts';
import { FilePortico } from '../rig/files.ts';
import { backendRef, gateway, listener, routeObject, ruleTo } from '../rig/gateway-objects.ts';
import { freePorts, LOOPBACK } from '../rig/loopback.ts';
import { policyObject, policyTarget } from '../rig/route-policies.ts';

test('the page shows the routes of Gateways, and explains a request to one', { skip: lackingBrowser() }, async (t) => {
  const { web, db, inner } = await freePorts('web', 'db', 'inner');
  const objects = [
    gateway('edge', [listener('web', 'HTTP', 80), listener('db', 'TCP', db)]),
    gateway('inner', [listener('web', 'HTTP', inner)]),
    routeObject('HTTPRoute', 'shop', { parents: 'edge', hostnames: ['shop.test'], rules: [ruleTo('gone', '/api')] }),
    routeObject('TCPRoute', 'db', { parents: 'edge', rules: [{ backendRefs: [backendRef('gone')] }] }),
    policyObject('office', { targetRefs: [policyTarget('edge')], addresses: { allow: ['10.0.0.0/8'] } }),
  ];
  const portico = await FilePortico.start({ 'edge.yaml': objects }, [`--web-port=${web}`]);
  t.after(() => portico.stop());
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const { shows, textOf } = readerOf(() => page);
  await page.goto(`http://${LOOPBACK}:${web}/`);
  await shows('#connection', /^Live$/);
  await shows('#routes-note', /^2 Gateways, 2 routes, 1 host$/);
  await shows('#list', /shop\.test\s+Gateway default\/edge, port 80\s+\/api.*default\/shop\s+HTTPRoute.*500/s);
  assert.match(await textOf('#list'), /TCP connections\s+default\/db\s+TCPRoute.*refused/s);
  assert.match(await textOf('#list'), /RoutePolicy default\/office: addresses/);

  await page.type('[name=url]', 'http://shop.test/api\n');
  await shows('#explanation', /Gateway\s+default\/edge.*HTTPRoute default\/shop/s);
  await page.type('#gateway', 'default/inner\n');
  await shows('#explanation', /The Gateway default\/inner does not listen for http on port 80/);

  await page.click('#list a.badge');
  await shows('#list', /TCPRoute default\/db.*edge\.yaml:\d+/s);
  await shows('#range', /^1–1 of 1$/);
});
