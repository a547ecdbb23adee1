// A whole session in Chromium, with a real OpenID provider. The tests build on each other.
import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import type { Browser, Page } from 'puppeteer-core';
import { lackingBrowser, launchBrowser } from '../rig/browser.ts';
import { FilePortico } from '../rig/files.ts';
import { gateway, listener, routeObject, ruleTo } from '../rig/gateway-objects.ts';
import { freePorts, LOOPBACK, type LoopbackBackend, startEcho } from '../rig/loopback.ts';
import { namingPolicies, policyObject } from '../rig/route-policies.ts';
import { until } from '../rig/wait.ts';
import { type RealProvider, startRealProvider } from './sign-in/real-provider.ts';
import { clientSecretObject, oidcAt } from './sign-in/session.ts';

describe('a browser', { skip: lackingBrowser() }, () => {
  let [portico, provider, app, browser, page]: [FilePortico?, RealProvider?, LoopbackBackend?, Browser?, Page?] = [];
  let origin: string;

  before(async () => {
    const ports = await freePorts('provider', 'http');
    origin = `http://${LOOPBACK}:${ports.http}`;
    provider = await startRealProvider(ports.provider, new URL('/oauth2/default/staff/callback', origin));
    app = await startEcho('app');
    const policy = oidcAt(
      { name: provider.issuer },
      {
        scopes: ['profile'],
        logoutPath: '/logout',
        requiredClaims: [{ name: 'groups', values: ['staff'] }],
        claimToHeaders: [
          { claim: 'sub', header: 'x-user' },
          { claim: 'groups', header: 'x-groups' },
        ],
      },
    );
    const rules = [
      ruleTo('app', '/app', namingPolicies('staff')),
      ruleTo('app', '/', { matches: [{ path: { type: 'Exact', value: '/' } }] }),
    ];
    const objects = [
      ...app.objects,
      clientSecretObject(),
      gateway('edge', [listener('http', 'HTTP', ports.http)]),
      policyObject('staff', policy),
      routeObject('HTTPRoute', 'app', { parents: 'edge', rules }),
    ];
    [portico, browser] = await Promise.all([FilePortico.start({ 'all.yaml': objects }), launchBrowser()]);
    page = await browser.newPage();
    await until(20_000, async () => assert.equal((await fetch(`${origin}/app`, { redirect: 'manual' })).status, 302));
  });

  after(async () => {
    await browser?.close();
    provider?.close();
    app?.close();
    await portico?.stop();
  });

  async function press(selector: string) {
    const [response] = await Promise.all([page.waitForNavigation(), page.click(selector)]);
    return response;
  }

  async function signInAs(user: string) {
    await page.goto(`${origin}/app/orders?page=2`);
    await page.type('[name=login]', user);
    await page.type('[name=password]', 'any');
    await press('[type=submit]');
    return press('[type=submit]');
  }

  const statusOfFetch = () => page.evaluate(async () => (await fetch('/app/data')).status);

  it('signs in, and comes back to the page that it asked for', async () => {
    const response = await signInAs('ada');
    assert.deepEqual([response.status(), page.url()], [200, `${origin}/app/orders?page=2`]);
    const { headers } = app.echo.last;
    assert.deepEqual([headers['x-user'], headers['x-groups']], ['ada', 'staff,ops']);
    assert.doesNotMatch(`${headers.cookie} ${await page.evaluate('document.cookie')}`, /portico/);
  });

  it('has its session refreshed, without a failed request', async () => {
    const statuses = new Set<number>();
    await until(20_000, async () => {
      statuses.add(await statusOfFetch());
      assert.ok(provider.grants.includes('refresh_token'));
    });
    statuses.add(await statusOfFetch());
    assert.deepEqual([...statuses], [200]);
    assert.deepEqual(provider.grants, ['authorization_code', 'refresh_token']);
    assert.equal(app.echo.last.headers['x-user'], 'ada');
  });

  it('signs out, also at the provider', async () => {
    await page.goto(`${origin}/logout`);
    await press('[name=logout]');
    assert.equal(page.url(), `${origin}/`);
    assert.match((await page.goto(`${origin}/app`)).url(), /\/interaction\//);
  });

  it('is refused for a user who is not in the group', async () => {
    assert.equal((await signInAs('eve')).status(), 403);
  });
});
