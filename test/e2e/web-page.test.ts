// The page of a controller in a cluster, in one tab that is never reloaded, while what it depends on comes and goes.
import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import type { Browser, Page } from 'puppeteer-core';
import { apply, remove } from '../rig/api.ts';
import { Backend } from '../rig/backend.ts';
import { lackingBrowser, launchBrowser, readerOf } from '../rig/browser.ts';
import { dated } from '../rig/certificates.ts';
import { startApiServer } from '../rig/cluster.ts';
import { LOOPBACK } from '../rig/loopback.ts';
import { ingressObject, tlsSecretObject } from '../rig/objects.ts';
import { assertCleanLog } from '../rig/portico.ts';
import { type Stack, startStack, subjects } from '../rig/subjects.ts';

const WEB_PORT = 10247;
const FLAGS = [`--web-port=${WEB_PORT}`, '--concurrency=1'];
const shop = { name: 'shop', host: 'shop.test', service: 'web', tls: 'shop-tls' };
const annotations = { canary: true, 'canary-weight': 20 };
const canary = ingressObject({ name: 'next', host: shop.host, service: 'next', annotations });

describe('the page of a controller in a cluster', { skip: lackingBrowser() }, () => {
  let stack: Stack;
  let browser: Browser;
  let page: Page;
  const { shows, textOf } = readerOf(() => page);
  const issue = async (toDay: number) =>
    apply(tlsSecretObject('default', shop.tls, await dated([shop.host], -30, toDay)));

  before(async () => {
    [stack, browser] = await Promise.all([startStack(FLAGS), launchBrowser()]);
    page = await browser.newPage();
    await page.goto(`http://${LOOPBACK}:${WEB_PORT}/#routes?q=shop.test`);
  });
  after(() => browser?.close());

  it('follows Ingresses, pods and Secrets', async () => {
    await new Backend('default', 'web').create();
    await new Backend('default', 'next', { pods: 0 }).create();
    for (const object of [ingressObject(shop), canary]) await apply(object);
    await shows('#list', /TLS missing.*default\/web:80.*idle canary\s+default\/next .* has no ready pod/s);
    await issue(-1);
    await shows('#list', /TLS expired.*default\/shop\s+1 problem/s);
    await shows('nav', /1 error, 0 warnings.*1 faulty.*1 of 1 in sync/s);
    assert.equal(await textOf('#connection'), 'Live');
  });

  it('says that the API server is lost, and keeps showing what is served', async () => {
    await stack.apiServer.stop('SIGKILL');
    await shows('#connection', /API server lost/);
    await shows('#alerts', /Changes to ingresses.*secrets.* are not arriving, so this may be out of date/);
    await page.type('[name=url]', 'https://shop.test/\n');
    await shows('#explanation', /100% default\/web:80/);
    await shows('#list', /default\/shop/);
  });

  it('catches up when the API server is back', async () => {
    stack.apiServer = await startApiServer();
    await remove(canary);
    await issue(90);
    await shows('#connection', /^Live$/);
    await shows('#list', /shop\.test\s+TLS\s+\/(?!.*canary)/s);
    await shows('nav', /No errors or warnings.*1 valid/s);
    assert.equal(await textOf('#alerts'), '');
  });

  it('claims nothing of Envoys while the controller is gone', async () => {
    await stack.subject.stop();
    assertCleanLog(stack.subject);
    await shows('#alerts', /The controller does not answer/);
    assert.doesNotMatch(await textOf('nav'), /in sync/);
  });

  it('does not take a controller that cannot reach the API server for one with nothing to serve', async () => {
    await stack.apiServer.stop('SIGKILL');
    stack.subject = subjects.portico(FLAGS);
    await shows('#alerts', /still starting.*waiting for the API server's ingresses/);
    assert.equal(await textOf('#connection'), 'Starting');
  });
});
