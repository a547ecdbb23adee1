import assert from 'node:assert/strict';
import { it } from 'node:test';
import { until } from '../../rig/wait.ts';
import { givenOn, steering, who } from './given.ts';
import { type Asking, auth, hashOf, LOGIN, type Site, secretWith, setting, TOKEN, urlOf } from './site.ts';

export function loginCases(site: Site): void {
  const given = givenOn(site);
  site.objects.push(secretWith('by-key', { ada: hashOf('secret') }));

  const basicAuth = { secretRef: { name: 'by-key' }, format: 'KeyPerUser', realm: "Staff's 100%" };
  given('names the realm, and keeps the password from the backend', { basicAuth }, async (ask) => {
    assert.equal((await ask()).headers['www-authenticate'], `Basic realm="Staff's 100%"`);
    assert.equal((await ask(LOGIN)).seen.headers.authorization, undefined);
  });

  const externalAuth = {
    url: urlOf(auth, '/check?path=%{path}'),
    method: 'POST',
    requestHeaders: [setting('Host', 'sso.test'), setting('X-Asked', '%{method}'), { action: 'Remove', name: 'x-a' }],
    copiedHeaders: ['X-User', 'X-Role'],
    signInURL: 'https://sso.test/in?back=%{escapedUri}',
  };
  given('describes the request to the auth service, and copies from its answer', { externalAuth }, async (ask) => {
    const forged = { 'x-user': 'eve', 'x-role': 'root', 'x-a': '1' };
    const { seen } = await ask({ path: '/a&b?c', headers: { ...TOKEN.headers, ...forged } });
    assert.deepEqual([seen.headers['x-user'], seen.headers['x-role']], ['ada', undefined]);
    const { method, path, headers } = auth.echo.last;
    assert.deepEqual([method, path], ['POST', '/check?path=/a%26b']);
    assert.deepEqual([headers.host, headers['x-asked'], headers['x-a']], ['sso.test', 'GET', undefined]);
    assert.match(headers['x-original-url'], /^http:\/\/case-\d+\.test\/a&b\?c$/);
  });
  given('sends a stranger to sign in', { externalAuth }, async (ask) => {
    const { status, headers } = await ask({ path: '/a?b=c' });
    assert.deepEqual([status, headers.location], [302, 'https://sso.test/in?back=%2Fa%3Fb%3Dc']);
  });

  const cache = { key: '%{header.x-token}', lifetimes: [{ status: 200, duration: '1h' }] };
  given('keeps the answers that it is told to', { externalAuth: { url: urlOf(auth), cache } }, async (ask) => {
    const refusing = { headers: { ...TOKEN.headers, 'x-echo-status': 403 } };
    const asksService = async (request: Asking) => {
      const before = auth.echo.count;
      await ask(request);
      return auth.echo.count > before;
    };
    assert.equal(await asksService(refusing), true);
    // Each worker thread has a cache of its own.
    await until(10_000, async () => assert.equal(await asksService(TOKEN), false), 0);
    assert.deepEqual([await asksService({}), await asksService({}), await who(ask)], [true, true, 401]);
  });

  const failing = { headers: { ...TOKEN.headers, ...steering({ status: 403, header: 'Set-Cookie: s=1' }).headers } };
  for (const [setsCookiesOnErrors, cookies] of [[true, ['s=1']], [false]]) {
    const spec = { externalAuth: { url: urlOf(auth), setsCookiesOnErrors } };
    given(`goes by setsCookiesOnErrors: ${setsCookiesOnErrors}`, spec, async (ask) => {
      assert.deepEqual((await ask(failing)).headers['set-cookie'], cookies);
    });
  }
}

export function rateLimitCases(site: Site): void {
  const limited = (path: string, requests: number, more = {}) =>
    site.rule({ rateLimit: { limits: [{ requests, per: 'Hour', ...more }], group: 'all' } }, {}, path);
  const ask = site.route(limited('/a', 1), limited('/b', 1), limited('/c', 1, { burst: 2 }));
  it('counts together the policies with the same group and limits, and no others', async () => {
    const outcomes = [];
    for (const path of ['/a', '/b', '/c', '/c', '/c']) outcomes.push(await who(ask, { path }));
    assert.deepEqual(outcomes, ['app', 429, 'app', 'app', 429]);
  });
}
