// What a policy adds to a request: Envoy's CPU against that for a plain route of the same Envoy, and the firewall's.
import { clientSecretObject, oidcAt, signIn } from '../../test/integration/sign-in/session.ts';
import { FilePortico } from '../../test/rig/files.ts';
import { endpointSliceObject, ingressObject, serviceObject } from '../../test/rig/objects.ts';
import { annotatedWith, policyObject } from '../../test/rig/route-policies.ts';
import { MockProvider } from '../../test/rig/tokens.ts';
import { until } from '../../test/rig/wait.ts';
import { type Load, REQUESTS_PER_ROUND, sendRound, startQuickBackend } from '../lib/load.ts';
import { median, report, upTo } from '../lib/report.ts';
import { cpuMsOf, envoyIn, firewallIn, memoryMbOf } from '../lib/usage.ts';

const ROUNDS = 11;
const BACKEND_PORT = 19001;

const provider = await MockProvider.start();
const POLICIES = {
  unejected: { ejection: { enabled: false } },
  limited: { circuitLimits: { maxRequests: 1000 } },
  jwt: { jwt: { providers: [provider.provider()] } },
  oidc: oidcAt(provider),
  rule: { firewall: { mode: 'Block', omitsRecommended: true, rules: 'SecRule ARGS "@streq attack" "id:1,deny"' } },
  core: { firewall: { mode: 'Block', coreRuleSet: true } },
};

const service = { namespace: 'default', name: 'app', portName: 'http', port: 80, targetPort: BACKEND_PORT };
const site = (name: string) => ingressObject({ name, host: `${name}.test`, service: 'app' });
const objects = [
  serviceObject(service),
  endpointSliceObject(service, ['127.0.0.1']),
  clientSecretObject(),
  { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'settings' }, data: { 'disable-access-log': 'true' } },
  site('plain'),
  ...Object.entries(POLICIES).flatMap(([name, spec]) => [policyObject(name, spec), annotatedWith(site(name), name)]),
];

await startQuickBackend(BACKEND_PORT);
const portico = await FilePortico.start({ 'all.yaml': objects }, ['--concurrency=1', '--configmap=default/settings']);
const [envoy, firewall] = [envoyIn(portico.program), await until(10_000, () => firewallIn(portico.program))];

/** An object with fields of 125 bytes each. The recommended settings allow fewer than 1,000 fields. */
function json(kilobytes: number, count: number): Load {
  const text =
    'Warm woollen socks in three sizes and five colours, which keep their shape and their warmth for a very long time';
  const body = JSON.stringify(Object.fromEntries(upTo(8 * kilobytes).map((at) => [`f${at}`, text])));
  return { headers: { 'content-type': 'application/json' }, body, count };
}

const session = await signIn(({ path, headers }) => portico.send({ url: `http://oidc.test${path}`, headers }));
const VARIANTS: Record<string, [policy: keyof typeof POLICIES, Load]> = {
  'without ejection': ['unejected', {}],
  'circuit limits': ['limited', {}],
  jwt: ['jwt', provider.bearer()],
  oidc: ['oidc', session],
  'one rule': ['rule', {}],
  'core rules': ['core', { count: 800 }],
  'core rules, 1 KB of JSON': ['core', json(1, 160)],
  'core rules, 100 KB of JSON': ['core', json(100, 2)],
};

async function microsecondsEach(name: string, load: Load): Promise<number[]> {
  const before = [envoy, firewall].map(cpuMsOf);
  await sendRound(portico.target.http, `${name}.test`, '/shop/cart?item=7', load);
  const count = load.count ?? REQUESTS_PER_ROUND;
  return [envoy, firewall].map((pid, at) => ((cpuMsOf(pid) - before[at]) * 1000) / count);
}

for (const [title, [name, load]] of Object.entries(VARIANTS)) {
  const rounds: { base: number; cost: number; inFirewall: number }[] = [];
  for (const _round of upTo(ROUNDS)) {
    const [base] = await microsecondsEach('plain', { body: load.body, count: load.count });
    const [cost, inFirewall] = await microsecondsEach(name, load);
    rounds.push({ base, cost, inFirewall });
  }
  report(`guards ${title}`, {
    microseconds: median(rounds.map(({ cost }) => cost)),
    ratio: median(rounds.map(({ base, cost }) => cost / base)),
    ...('firewall' in POLICIES[name] && {
      firewallMicroseconds: median(rounds.map(({ inFirewall }) => inFirewall)),
      firewallMb: memoryMbOf(firewall),
    }),
  });
}
process.exit(0);
