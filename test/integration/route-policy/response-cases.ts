import assert from 'node:assert/strict';
import { it } from 'node:test';
import { filter, ruleTo } from '../../rig/gateway-objects.ts';
import { until } from '../../rig/wait.ts';
import { givenOn, steering, who } from './given.ts';
import { BASIC, byRegex, LOGIN, outcomeOf, PAGES, pages, type Site, setting } from './site.ts';

export function responseCases(site: Site): void {
  const given = givenOn(site);

  const respond = { status: 307, location: 'https://new.test/%{1}', body: 'Moved from %{path}\n' };
  given(
    'answers by itself',
    { respond },
    async (ask) => {
      const { status, headers, body } = await ask({ path: '/old/a' });
      assert.deepEqual([status, headers.location, body], [307, 'https://new.test/a', 'Moved from /old/a\n']);
    },
    { ...byRegex('/old/(.*)'), backendRefs: [] },
  );
  given(
    'drops the final slash of a redirect',
    { redirectsDropFinalSlash: true },
    async (ask) => assert.equal((await ask({ path: '/a/' })).headers.location, 'https://new.test/a'),
    { backendRefs: [], filters: [filter('RequestRedirect', { scheme: 'https', hostname: 'new.test' })] },
  );
  given('asks for no password before a redirect to TLS', BASIC, async (ask) => assert.equal(await who(ask), 302), {
    backendRefs: [],
    filters: [filter('RequestRedirect', { scheme: 'https' })],
  });
  given(
    'spells CORS out on every response',
    { ...BASIC, cors: { onEveryResponse: true, methodsHeader: 'GET,PUT', headersHeader: 'a,b', exposedHeader: 'c' } },
    async (ask) => {
      for (const [request, expected] of [
        [{ method: 'OPTIONS' }, 204],
        [{}, 401],
        [LOGIN, 200],
      ] as const) {
        const { status, headers } = await ask(request);
        const names = ['allow-origin', 'allow-methods', 'allow-headers', 'expose-headers'];
        assert.deepEqual(
          [status, ...names.map((name) => headers[`access-control-${name}`])],
          [expected, '*', 'GET,PUT', 'a,b', 'c'],
        );
      }
    },
    { filters: [filter('CORS', { allowOrigins: ['*'] })] },
  );
  const responseHeaders = [
    setting('X-Was', '%{responseHeader.x-own}'),
    setting('X-Good', 'yes', { onlyOnSuccess: true }),
  ];
  given('changes headers, some only on success', { responseHeaders }, async (ask) => {
    for (const [status, good] of [[200, 'yes'], [404]]) {
      const { headers } = await ask(steering({ status, header: 'X-Own: 1' }));
      assert.deepEqual([headers['x-was'], headers['x-good']], ['1', good]);
    }
  });
  given('sends HSTS over TLS only', { strictTransportSecurity: 'max-age=5' }, async (ask) => {
    const responses = [await ask({ secure: true }), await ask()];
    assert.deepEqual(
      responses.map(({ headers }) => headers['strict-transport-security']),
      ['max-age=5', undefined],
    );
  });
  const responseRewrites = {
    location: { from: 'http://inner/', to: '%{scheme}://outer/' },
    cookieDomain: { from: 'inner', to: 'outer' },
    cookiePath: { from: '/in', to: '/out' },
  };
  given('rewrites what a response refers to', { responseRewrites }, async (ask) => {
    const headersAfter = async (header: string) => (await ask(steering({ header }))).headers;
    assert.equal((await headersAfter('Location: http://inner/a')).location, 'http://outer/a');
    assert.equal((await headersAfter('Refresh: 1; url=http://inner/a')).refresh, '1; url=http://outer/a');
    const { 'set-cookie': cookies } = await headersAfter('Set-Cookie: a=1; Domain=inner; Path=/in/x');
    assert.deepEqual(cookies, ['a=1; Domain=outer; Path=/out/x']);
  });
  given('slows a response down', { responseRate: '8Ki' }, async (ask) => {
    const start = performance.now();
    assert.equal(await who(ask, { headerBytes: { 'x-echoed': 4096 } }), 'app');
    assert.ok(performance.now() - start > 300);
  });
  const errorPages = { statuses: [401, 404], backendRef: PAGES, requestHeaders: [setting('X-Was', '%{path}')] };
  given('replaces errors with pages', { errorPages, ...BASIC }, async (ask) => {
    assert.equal(await who(ask, { ...LOGIN, ...steering({ status: 404 }), path: '/a' }), 'pages');
    const { path, headers } = pages.echo.last;
    assert.deepEqual([path, headers['x-code'], headers['x-was']], ['/', '404', '/a']);
    assert.equal(await who(ask, { ...LOGIN, ...steering({ status: 500 }) }), 'app');
    const refused = await ask();
    assert.deepEqual(
      [refused.status, outcomeOf(refused), refused.headers['www-authenticate']],
      [401, 'pages', 'Basic realm=""'],
    );
  });
  const onlyOwn = { errorPages: { statuses: [401], backendRef: PAGES, onlyOwnErrors: true }, ...BASIC };
  given("may leave the backend's errors alone", onlyOwn, async (ask) => {
    assert.deepEqual([await who(ask, { ...LOGIN, ...steering({ status: 401 }) }), await who(ask)], ['app', 'pages']);
  });
  given('has a plain page without a Service', { errorPages: { statuses: [500] } }, async (ask) => {
    assert.equal(await who(ask, steering({ status: 500 })), 404);
  });
  const partlyLogged = site.route(site.rule({ observability: { accessLog: false } }, {}, '/unlogged'), ruleTo('app'));
  it('leaves requests out of the access log', async () => {
    const log = () => site.portico.program.stdout();
    await partlyLogged({ path: '/unlogged' });
    await partlyLogged({ path: '/afterwards' });
    await until(20_000, () => assert.match(log(), /\/afterwards/));
    assert.doesNotMatch(log(), /\/unlogged/);
  });
}
