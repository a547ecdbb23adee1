// Whatever a manifest says, Envoy accepts what is made of it, and the neighbours are served.
// For other seeds: SEEDS=1-50 npx tsx test/run.ts test/integration/odd-input.test.ts
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { selfSigned } from '../rig/certificates.ts';
import { type Request, send } from '../rig/client.ts';
import type { Target } from '../rig/connect.ts';
import { FilePortico } from '../rig/files.ts';
import { gateway, listener, routeObject, ruleTo } from '../rig/gateway-objects.ts';
import { freePorts, startEcho } from '../rig/loopback.ts';
import { ingressObject, type ShortIngress, tlsSecretObject } from '../rig/objects.ts';
import { assertCleanLog } from '../rig/portico.ts';
import { Hopeless, inParallel, until } from '../rig/wait.ts';
import { CONFIG_FLAG, configMap, guardSecrets, LOGIN, settings } from './guards/objects.ts';
import { oddHeaders, oddIngresses, oddSettings, regexIngresses } from './odd-input/manifests.ts';
import { oddRoutes } from './odd-input/routes.ts';

const [FIRST_SEED = 1, LAST_SEED = FIRST_SEED] = (process.env.SEEDS ?? '1').split('-').map(Number);
const CONFIG_MAPS = 12;

const app = await startEcho('app', {
  headers: { location: '/moved', 'set-cookie': 'a=\xff; Path=/; Domain=odd.test' },
});
const neighbour = await startEcho('neighbour');
const main = await startEcho('main');
const collector = await startEcho('collector', { protocol: 'h2c', trailers: { 'grpc-status': 0 } });
const ports = { echo: app.port, collector: collector.port };

const { gatewayPort } = await freePorts('gatewayPort');

const ODD_HEADERS = {
  'x-odd': '%REQ(:path)% \xff"\\',
  cookie: 'odd=\xfe%; INGRESSCOOKIE=ff3a31|\xff',
  origin: 'http://odd.test',
  'accept-encoding': 'gzip, br',
};

function requestsTo(host: string): Request[] {
  const name = host.replace('*', 'any');
  return [
    { url: `http://${name}/` },
    { url: `http://${name}/odd/./%ff%0d%0a%25?odd=%00"`, headers: ODD_HEADERS, login: LOGIN },
    { url: `https://${name}/odd/b`, method: 'POST', bodyBytes: 10, login: 'é\x7f:x' },
  ];
}

const portico = await FilePortico.start(
  {
    'settings.json': JSON.stringify(settings()),
    'fixed.yaml': [
      ...app.objects,
      ...neighbour.objects,
      ...main.objects,
      ...guardSecrets(),
      gateway('edge', [listener('http', 'HTTP', gatewayPort)]),
      routeObject('HTTPRoute', 'neighbour', {
        parents: 'edge',
        hostnames: ['neighbour.test'],
        rules: [ruleTo('neighbour')],
      }),
      tlsSecretObject('default', 'neighbour', selfSigned(['neighbour.test'])),
      ingressObject({ name: 'neighbour', host: 'neighbour.test', service: 'neighbour', tls: 'neighbour' }),
      ingressObject({ name: 'limited', host: 'limited.test', service: 'app', annotations: { 'limit-rps': 1 } }),
    ],
  },
  [CONFIG_FLAG, '--enable-ssl-passthrough'],
);
after(() => portico.stop());

const atGateway = { ...portico.target, http: gatewayPort };

let changes = 0;

/** Writes the objects, and waits until Envoy has them. Odd settings may refuse every request, so it asks the admin page. */
async function serve(file: string, objects: object[]): Promise<void> {
  const host = `change-${++changes}.test`;
  const items = [...objects, ingressObject({ name: file, host, service: 'app' })];
  portico.write(`${file}.json`, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
  const dump = `http://127.0.0.1:${portico.target.admin}/config_dump?resource=dynamic_scoped_route_configs&name_regex=${host}`;
  await until(60_000, async () => {
    portico.program.assertRunning();
    if (portico.program.stderr().includes('A bug in Portico')) throw new Hopeless(`See ${portico.program.stderrFile}`);
    assert.ok((await (await fetch(dump)).text()).includes(host), `Envoy lacks ${host}: ${portico.program.stderrFile}`);
  });
}

/** Any answer will do, or none: the log and the neighbour tell of harm. Returns the share that a backend answered. */
async function visit(requests: Request[], target: Target = portico.target): Promise<number> {
  let served = 0;
  await inParallel(8, requests, async (request) => {
    const response = await send(request, target).catch(() => undefined);
    if (response?.seen) served++;
    const text = JSON.stringify([response?.headers, response?.body]);
    assert.ok(!text.includes(String(process.env.PATH)), `${request.url} shows Envoy's environment`);
    // Some snippets add a header named x-portico-scope themselves.
    assert.doesNotMatch(text, /"x-portico-(?!scope)[\w-]+\\?":/, request.url);
  });
  return served / requests.length;
}

async function assertUnharmed(): Promise<void> {
  assert.equal((await portico.send({ url: 'https://neighbour.test/' })).seen?.backend, 'neighbour');
  assert.equal((await send({ url: 'http://neighbour.test/' }, atGateway)).seen?.backend, 'neighbour');
  assertCleanLog(portico.program);
}

function withMainIngress(odd: ShortIngress): object[] {
  const main = { ...odd, name: `${odd.name}-main`, service: 'main', annotations: { affinity: 'cookie' } };
  return (odd.annotations?.canary ? [odd, main] : [odd]).map((short) => ingressObject(short));
}

it('every form of regex is either accepted by Envoy or kept from it', async () => {
  await serve(
    'odd',
    regexIngresses().map((short) => ingressObject(short)),
  );
  await assertUnharmed();
});

it('a text that grows when it is escaped is either accepted by Envoy or kept from it', async () => {
  const snippets = [
    `set $a "${'%'.repeat(5900)}"; proxy_set_header X-Odd $a$a;`,
    `set $a "$http_${'a'.repeat(7000)}"; proxy_set_header X-Odd $a$a$a;`,
    `if ($http_x_odd ~ "(${'a?'.repeat(1800)})") { return 301 /$1$1$1; }`,
    `rewrite "^/(.*)" /${'$1'.repeat(215)} redirect;`,
  ];
  const ingresses = snippets.map((snippet, at) => {
    const annotations = { 'configuration-snippet': snippet };
    return ingressObject({ name: `large-${at}`, host: `large-${at}.test`, service: 'app', annotations });
  });
  await serve('odd', ingresses);
  await assertUnharmed();
});

it("the groups of a long regex are filled in, without the request's query", async () => {
  const id = '0123abcd-0123-abcd-0123-0123456789ab';
  const path = `/tenants/([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})/[^/]+/[^/]+/[^/]+/files(/|$)(.*)`;
  const annotations = { 'rewrite-target': '/$scheme/$1$2$3', 'x-forwarded-prefix': '/$1$2' };
  const paths = [{ path, type: 'ImplementationSpecific' }];
  await serve('odd', [ingressObject({ name: 'long', host: 'long.test', service: 'app', annotations, paths })]);
  for (const rest of ['', '/', '/a%20b']) {
    const { seen } = await portico.send({ url: `http://long.test/x/../Tenants/${id}/a/b/c/files${rest}?q=/` });
    const expected = [`/http/${id}${rest}?q=/`, `/${id}${rest.slice(0, 1)}`];
    assert.deepEqual([seen?.path, seen?.headers?.['x-forwarded-prefix']], expected);
  }
});

for (let seed = FIRST_SEED; seed <= LAST_SEED; seed++) {
  it(`odd Ingresses harm nobody (seed ${seed})`, async (t) => {
    const ingresses = oddIngresses(seed, ports);
    await serve('odd', [configMap('odd', oddHeaders(seed)), ...ingresses.flatMap(withMainIngress)]);
    const share = await visit(ingresses.flatMap(({ host = '' }) => requestsTo(host)));
    t.diagnostic(`backends answered ${Math.round(share * 100)}% of the requests`);
    assert.ok(share > 0.25, 'too few odd Ingresses are served to learn much from');
    await assertUnharmed();
  });

  it(`odd HTTPRoutes and GRPCRoutes harm nobody (seed ${seed})`, async (t) => {
    const routes = oddRoutes(seed);
    await serve('odd', routes);
    const requests = routes.flatMap(({ spec }) => requestsTo(spec.hostnames[0]));
    const share = await visit(
      requests.filter(({ url }) => url.startsWith('http:')),
      atGateway,
    );
    t.diagnostic(`backends answered ${Math.round(share * 100)}% of the requests to ${routes.length} routes`);
    assert.ok(share > 0.25, 'too few odd routes are served to learn much from');
    await assertUnharmed();
  });

  it(`odd settings leave Envoy in working order (seed ${seed})`, async () => {
    await serve('odd', [configMap('odd', oddHeaders(seed))]);
    for (const entries of oddSettings(seed, CONFIG_MAPS, ports)) {
      await serve('settings', [settings(entries)]);
      await visit(['neighbour.test', 'limited.test', 'unknown.test'].flatMap(requestsTo));
    }
    await serve('settings', [settings()]);
    await until(30_000, assertUnharmed);
  });
}
