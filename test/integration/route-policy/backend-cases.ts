import assert from 'node:assert/strict';
import { after } from 'node:test';
import { authority } from '../../rig/certificates.ts';
import { backendRef } from '../../rig/gateway-objects.ts';
import { freePorts, LOOPBACK, startEcho } from '../../rig/loopback.ts';
import { endpointSliceObject, serviceObject } from '../../rig/objects.ts';
import { givenOn, steering, upload, who } from './given.ts';
import { type Ask, type Asking, app, other, outcomeOf, type Site, secretWith, setting } from './site.ts';

const { dead } = await freePorts('dead');
const [secure, third, fourth] = await Promise.all([
  startEcho('secure', { protocol: 'https' }),
  startEcho('third'),
  startEcho('fourth'),
]);
after(() => {
  for (const backend of [secure, third, fourth]) backend.close();
});

/** A Service whose pods are at these ports of the loopback address. */
function serviceAt(name: string, ...ports: number[]): object[] {
  const service = { namespace: 'default', name, portName: 'http', port: 80, targetPort: ports[0] };
  const slices = ports.map((targetPort) => {
    const slice = endpointSliceObject({ ...service, targetPort }, [LOOPBACK]);
    return { ...slice, metadata: { ...slice.metadata, name: `${name}-${targetPort}` } };
  });
  return [serviceObject(service), ...slices];
}

const to = (...services: string[]) => ({ backendRefs: services.map((name) => backendRef(name)) });

async function allOf(times: number, outcome: (at: number) => Promise<unknown>): Promise<unknown[]> {
  return [...new Set(await Promise.all(Array.from({ length: times }, (_, at) => outcome(at))))].sort();
}

export function backendCases(site: Site): void {
  const given = givenOn(site);
  site.objects.push(
    ...secure.objects,
    ...serviceAt('many', app.port, other.port, third.port, fourth.port),
    ...serviceAt('half-dead', app.port, dead),
    secretWith('pods', { 'ca.crt': authority('pods').cert }),
  );

  given('limits silence', { timeouts: { connect: '1s', readIdle: '100ms', sendIdle: '100ms' } }, async (ask) => {
    assert.equal(await who(ask, steering({ 'delay-ms': 1500 })), 504);
  });
  given(
    "limits silence beside the rule's own timeouts",
    { timeouts: { readIdle: '100ms' } },
    async (ask) => assert.equal(await who(ask, steering({ 'delay-ms': 1500 })), 504),
    { timeouts: { request: '1m' } },
  );
  const attemptsAt = async (ask: Ask, request: Asking) => {
    app.echo.forget();
    await ask(request);
    return app.echo.count;
  };
  const retries = { attempts: 2, onStatuses: [503] };
  const unwell = steering({ status: 503 });
  given('retries, but not a POST', { retries }, async (ask) => {
    assert.deepEqual([await attemptsAt(ask, unwell), await attemptsAt(ask, { ...unwell, ...upload(1) })], [3, 1]);
  });
  given('may retry any method', { retries: { ...retries, repeatsAnyMethod: true } }, async (ask) => {
    assert.equal(await attemptsAt(ask, { ...unwell, ...upload(1) }), 3);
  });
  given("prefers the rule's retry", { retries }, async (ask) => assert.equal(await attemptsAt(ask, unwell), 2), {
    retry: { attempts: 1, codes: [503] },
  });
  given(
    'retries after silence',
    { retries: { attempts: 1, onTimeout: true }, timeouts: { readIdle: '300ms' } },
    async (ask) => {
      assert.equal(await attemptsAt(ask, steering({ 'delay-ms': 2000 })), 2);
    },
  );
  given(
    'retries after a failed connection',
    { retries: { attempts: 5, onError: true } },
    async (ask) => assert.deepEqual(await allOf(6, () => who(ask)), ['app']),
    to('half-dead'),
  );
  given(
    'hashes',
    { loadBalancing: { hashKey: '%{parameter.k}' } },
    async (ask) => {
      assert.equal((await allOf(10, (at) => who(ask, { path: `/${at}?k=1` }))).length, 1);
      assert.ok((await allOf(20, (at) => who(ask, { path: `/?k=${at}` }))).length > 1);
    },
    to('many'),
  );
  given(
    'hashes to a group',
    { loadBalancing: { hashKey: '%{path}', podsPerKey: 2 } },
    async (ask) => assert.equal((await allOf(30, () => who(ask))).length, 2),
    to('many'),
  );
  for (const [mode, services] of [
    ['Balanced', ['many']],
    ['Persistent', ['many']],
    ['Balanced', ['app', 'other']],
  ] as const) {
    const sessionAffinity = {
      cookie: 'pod',
      mode,
      path: '/p',
      domain: 'a.test',
      maxAge: '1h',
      sameSite: 'Lax',
      alwaysSecure: true,
    };
    given(
      `keeps a client with its pod: ${mode}, to ${services}`,
      { sessionAffinity },
      async (ask) => {
        const first = await ask();
        const [cookie, ...attributes] = first.headers['set-cookie'][0].split('; ');
        assert.deepEqual(attributes.sort(), [
          'Domain=a.test',
          'HttpOnly',
          'Max-Age=3600',
          'Path=/p',
          'SameSite=Lax',
          'Secure',
        ]);
        assert.deepEqual(await allOf(12, () => who(ask, { headers: { cookie } })), [outcomeOf(first)]);
      },
      to(...services),
    );
  }
  const sparing = { cookie: 'pod', expiresAfter: '1h', sameSite: 'None', sparesOldBrowsers: true };
  given('spares old browsers SameSite=None', { sessionAffinity: sparing }, async (ask) => {
    const cookieFor = async (agent: string) =>
      (await ask({ headers: { 'user-agent': agent } })).headers['set-cookie'][0];
    assert.match(await cookieFor('Chrome/100'), /Expires=.*SameSite=None/);
    assert.doesNotMatch(await cookieFor('Chrome/60'), /SameSite/);
  });
  const backendConnections = { protocol: 'HTTP2', idleTimeout: '1s', maxRequests: 1, maxAge: '1s' };
  given('speaks HTTP/2', { backendConnections }, async (ask) => assert.equal(await who(ask), 'rpc'), to('rpc'));
  const TLS: [object, string | number][] = [
    [{ serverName: 'sni.test' }, 'secure'],
    [{ verifyName: 'pod.test', secretRef: { name: 'pods' }, maxVersion: '1.2' }, 'secure'],
    [{ verifyName: 'wrong.test', secretRef: { name: 'pods' } }, 502],
    [{ verifyName: 'pod.test', secretRef: { name: 'clients' } }, 502],
    [{ maxVersion: '1.2', ciphers: ['ECDHE-RSA-AES128-GCM-SHA256'] }, 502],
  ];
  for (const [backendTLS, outcome] of TLS) {
    const check = async (ask: Ask) => {
      const response = await ask();
      assert.equal(outcomeOf(response), outcome);
      if ('serverName' in backendTLS) assert.equal(response.seen.sni, backendTLS.serverName);
    };
    given(`speaks TLS: ${JSON.stringify(backendTLS)}`, { backendTLS }, check, to('secure'));
  }
  const fallback = { backendRef: { name: 'other', port: 80 }, requestHeaders: [setting('X-Why', 'down')] };
  for (const [service, backend, why] of [
    ['absent', 'other', 'down'],
    ['empty', 'other', 'down'],
    ['app', 'app'],
  ]) {
    const check = async (ask: Ask) => {
      const { seen } = await ask();
      assert.deepEqual([seen.backend, seen.headers['x-why']], [backend, why]);
    };
    given(`with a fallback, gives the requests for ${service} to ${backend}`, { fallback }, check, to(service));
  }
}
