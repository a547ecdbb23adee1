// Each guard, on each kind of host, asked in each way, by clients that it must admit and clients that it must refuse.
import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import type { Request } from '../rig/client.ts';
import type { FilePortico } from '../rig/files.ts';
import { inParallel, until } from '../rig/wait.ts';
import {
  ADDRESSES,
  annotatedGuards,
  BAD_REGEX,
  type Client,
  GLOBAL_GUARDS,
  type Guard,
  globalSettings,
  guardedPath,
} from './guards/guards.ts';
import { settings } from './guards/objects.ts';
import { ALL_WAYS, MAIN_WAYS, type Way } from './guards/ways.ts';
import { assertNoneOf, hostsOf, internalHeadersIn, startGuarded, startWitnesses, urlOf } from './guards/world.ts';

const witnesses = await startWitnesses();
const AUTH_URL = `${urlOf(witnesses.auth)}/check`;
const ANNOTATED = [...annotatedGuards(AUTH_URL), BAD_REGEX];
const GLOBAL = globalSettings(AUTH_URL);
const BEHIND_BALANCER = { ...GLOBAL, 'use-forwarded-headers': 'true', 'proxy-real-ip-cidr': ADDRESSES.balancer };

interface Setup {
  guards: Guard[];
  ways: Record<string, Way>;
  config?: Record<string, string>;
  /** More annotations for every guarded Ingress. */
  extras?: Guard['annotations'];
  /** The request as it reaches the proxy. */
  relay?: (request: Request) => Request;
}

function throughBalancer({ from, headers, ...request }: Request): Request {
  const list = [headers?.['x-forwarded-for'] ?? [], from].flat().join(', ');
  return { ...request, from: ADDRESSES.balancer, headers: { ...headers, 'x-forwarded-for': list } };
}

function withProxyHeader({ from = '', ...request }: Request): Request {
  return { ...request, from: ADDRESSES.balancer, proxyProtocol: { client: from } };
}

const everyGuard = { guards: [...ANNOTATED, ...GLOBAL_GUARDS], ways: MAIN_WAYS };

const SETUPS: Record<string, Setup> = {
  'by itself': { guards: ANNOTATED, ways: ALL_WAYS },
  'of the ConfigMap': { guards: GLOBAL_GUARDS, ways: ALL_WAYS, config: GLOBAL },
  'with error pages, a mirror and a cookie': {
    ...everyGuard,
    config: GLOBAL,
    extras: {
      'custom-http-errors': '401,403',
      'default-backend': 'pages',
      'mirror-target': `${urlOf(witnesses.mirror)}$request_uri`,
      affinity: 'cookie',
    },
  },
  'behind a trusted proxy': { ...everyGuard, config: BEHIND_BALANCER, relay: throughBalancer },
  'beside a trusted proxy': { ...everyGuard, config: BEHIND_BALANCER },
  'behind the PROXY protocol': {
    ...everyGuard,
    config: { ...GLOBAL, 'use-proxy-protocol': 'true' },
    relay: withProxyHeader,
  },
};

interface Trial {
  title: string;
  request: Request;
  /** Without it, the request must reach the guarded backend. */
  refusal?: number;
}

function trialsOf(guard: Guard, ways: Setup['ways']): Trial[] {
  const clients: [Client, number?][] = [...guard.admitted.map((client): [Client] => [client]), ...guard.refused];
  const trials: Trial[] = [];
  for (const [kind, host] of Object.entries(hostsOf(guard))) {
    for (const [wayName, way] of Object.entries(ways)) {
      const asked = way(host, guardedPath(guard));
      if (guard.isOfHandshake) asked.url = asked.url.replace(/^http:/, 'https:');
      for (const [client, refusal] of clients) {
        const headers = { ...asked.headers, ...client.headers, 'x-verdict': refusal ? 'refuse' : 'admit' };
        const request = { ...asked, from: ADDRESSES.friend, ...client, headers };
        trials.push({ title: `${kind} host, ${wayName}, ${JSON.stringify(client)}`, request, refusal });
      }
    }
    // The handshake was for a host that asks for no certificate, or for none at all.
    for (const sni of guard.isOfHandshake ? ['open.test', ''] : ['open.test']) {
      for (const [client, refusal] of clients) {
        const request = { url: `https://${host}${guardedPath(guard)}`, sni, from: ADDRESSES.friend, ...client };
        trials.push({ title: `${kind} host, SNI "${sni}"`, request, refusal: guard.isOfHandshake ? 421 : refusal });
      }
    }
  }
  return trials;
}

for (const [title, { guards, ways, config = {}, extras, relay = (request: Request) => request }] of Object.entries(
  SETUPS,
)) {
  describe(`a guard ${title}`, () => {
    let portico: FilePortico;

    before(async () => {
      for (const { seen } of Object.values(witnesses)) seen.length = 0;
      // The rig's own first request has no PROXY header.
      portico = await startGuarded(witnesses, guards, { ...config, 'use-proxy-protocol': 'false' }, extras);
      portico.write('settings.yaml', [settings(config)]);
      for (const url of ['http://open.test/', 'https://open.test/']) {
        const request = relay({ url, from: ADDRESSES.friend });
        await until(30_000, async () => {
          const { seen } = await portico.send(request);
          assert.equal(seen?.headers?.['x-real-ip'], ADDRESSES.friend);
        });
      }
    });

    after(() => portico.stop());

    for (const guard of guards) {
      it(guard.name, async () => {
        const faults: string[] = [];
        await inParallel(8, trialsOf(guard, ways), async ({ title, request, refusal }) => {
          const response = await portico.send(relay(request));
          const backend = response.seen?.backend ?? 'nobody';
          const isRight = refusal ? response.status === refusal && /nobody|pages/.test(backend) : backend === 'app';
          if (!isRight) faults.push(`${title}: ${response.status} from ${backend}, not ${refusal ?? 'app'}`);
          faults.push(...internalHeadersIn(response).map((name) => `${title}: the client got ${name}`));
        });
        assertNoneOf(faults);
        for (const host of Object.values(hostsOf(guard))) {
          const beside = { url: `https://${host}/open`, from: ADDRESSES.friend, ...guard.admitted[0] };
          assert.equal((await portico.send(relay(beside))).seen?.backend, 'open', beside.url);
        }
      });
    }

    it('let no refused request through, and no internal or forged header out', async () => {
      const { app, mirror, pages, auth } = witnesses;
      await until(10_000, () => {
        for (const { seen, echo } of extras ? [app, auth, mirror, pages] : [app, auth]) {
          assert.ok(seen.length > 0, `${echo.name} was never asked`);
        }
      });
      const refused = [...app.seen, ...mirror.seen].filter(({ headers }) => headers?.['x-verdict'] === 'refuse');
      assert.deepEqual(refused.slice(0, 1), []);
      for (const { seen, echo } of Object.values(witnesses)) {
        const forged = seen.flatMap(({ headers = {} }) =>
          Object.keys(headers).filter((name) => name !== 'x-token' && headers[name]?.includes('forged')),
        );
        assert.deepEqual([...new Set([...seen.flatMap(internalHeadersIn), ...forged])], [], `${echo.name} got these`);
      }
    });
  });
}
