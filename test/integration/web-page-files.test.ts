// The page of `portico up` while its files are being edited.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { lackingBrowser, launchBrowser, readerOf } from '../rig/browser.ts';
import { FilePortico } from '../rig/files.ts';
import { freePorts, LOOPBACK } from '../rig/loopback.ts';
import { ingressObject } from '../rig/objects.ts';

const shop = (host: string) => [ingressObject({ name: 'shop', host, service: 'gone' })];
const MISSPELT = 'apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: { name: shop }\nspec:\n  rulez: []\n';

test('a refused file shows with its line and fix until it is mended', { skip: lackingBrowser() }, async (t) => {
  const { web } = await freePorts('web');
  const portico = await FilePortico.start({ 'shop.yaml': shop('old.test') }, [`--web-port=${web}`]);
  t.after(() => portico.stop());
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const { shows, textOf } = readerOf(() => page);
  await page.goto(`http://${LOOPBACK}:${web}/#problems`);
  await shows('#list', /Ingress default\/shop.*shop\.yaml:\d+/s);

  portico.write('shop.yaml', MISSPELT);
  portico.write('my notes.yaml', 'a: b\n c: [\n');
  await shows('#alerts', /2 files are refused:.*shop\.yaml:5/);
  await shows('nav', /2 errors/);
  await page.click('#alerts a');
  await shows('#range', /^1–2 of 2$/);
  await shows('#list', /my notes\.yaml\s+line 2\s+invalid YAML.*Check the indentation/s);
  await shows('#list', /shop\.yaml\s+line 5\s+spec\.rulez: unknown field.*stay in use.*Did you mean "rules"/s);

  portico.write('my notes.yaml', shop('other.test'));
  await shows('#list', /my notes\.yaml.*is also defined.*Remove or rename one/s);

  portico.write('my notes.yaml', 'apiVersion: v1\nkind: ConfigMap\nmetadata: { name: a }\ndata: { b: c, b: d }\n');
  portico.write('shop.yaml', shop('new.test'));
  await shows('#connection', /^Live$/);
  await shows('#list', /Nothing matches/);
  assert.equal(await textOf('#alerts'), '');
  await page.click('nav a[href="#problems"]');
  await shows('#list', /warning\s+File .*my notes\.yaml\s+line 4/);
});
