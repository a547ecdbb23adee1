// How long one object can hold the controller's event loop: the CPU time of the longest stretch without a pause.
import { readFileSync } from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { Judge } from '../../src/admission/judge.ts';
import { renderResources } from '../../src/envoy/resources.ts';
import { ANNOTATIONS, SETTINGS } from '../../src/ingress/catalog.ts';
import { ValuesBuilder } from '../../src/ingress/options/values.ts';
import { trimIngress } from '../../src/objects/trim.ts';
import { VIEWS } from '../../src/web/views.ts';
import { encodeResource } from '../../src/xds/resource.ts';
import { ingressObject } from '../../test/rig/objects.ts';
import { CONTROLLER, World } from '../../test/unit/ingress/fixture.ts';
import type { Tenant } from '../../test/unit/limits/worst-cases.ts';
import { sourceOf } from '../../test/unit/web/fixture.ts';

const PAGES = ['/api/totals', '/api/routes', '/api/problems', '/api/certificates', '/api/explain'];
const QUERY = new URLSearchParams({ q: 'test', url: 'http://a.test/de/x/p1' });
/** Repeated to the largest length, these provoke backtracking and quadratic loops in parsers. */
const FILLERS = [
  'a',
  '1',
  ' ',
  ',',
  'a,',
  '1s',
  '$a',
  '${',
  '/',
  '.a',
  'a+',
  '[',
  '\\',
  '"',
  '#\n',
  'a;',
  '~[a]{9},',
  ':',
  '-',
];
const LEADS = ['', 'http://', '/', 'CN=', '~', 'add_header a '];

/** Of this thread alone, so that neither a busy machine nor V8's helpers count. Reading the usage updates the figure. */
function cpuMs(): number {
  process.cpuUsage();
  return Number(readFileSync('/proc/thread-self/schedstat', 'utf8').split(' ')[0]) / 1e6;
}

function longestStep(steps: Iterable<unknown>): number {
  let [longest, last] = [0, cpuMs()];
  const step = (): void => {
    const now = cpuMs();
    [longest, last] = [Math.max(longest, now - last), now];
  };
  for (const _pause of steps) step();
  step();
  return longest;
}

async function longestTurn(work: () => unknown): Promise<number> {
  let [longest, isDone] = [0, false];
  const done = nextTurn()
    .then(work)
    .finally(() => {
      isDone = true;
    });
  for (let last = cpuMs(); !isDone; ) {
    await nextTurn();
    const now = cpuMs();
    [longest, last] = [Math.max(longest, now - last), now];
  }
  await done;
  return longest;
}

/** A controller with a neighbour on the tenant's host, which keeps a refusal from taking the shortcut of a lone host. */
function startController(): { world: World; judge: Judge } {
  const world = new World();
  renderResources(world.graph, world.translation.model, { sidecarPort: 9902 }, encodeResource);
  const judge = new Judge(world.graph, world.objects, world.translation, CONTROLLER);
  world
    .service('app')
    .ingress({ name: 'neighbour', paths: ['/neighbour'] })
    .graph.settle();
  return { world, judge };
}

/** The longest pause while the tenant is added, edited and removed; reviewed by the webhook; and shown on the web page. */
export async function measure({ ingress, prepare }: Tenant): Promise<Record<string, number>> {
  const { world, judge } = startController();
  prepare?.(world);
  const build = longestStep(world.ingress(ingress).graph.batch());
  const annotations = { ...ingress.annotations, 'proxy-read-timeout': 61 };
  const edit = longestStep(world.ingress({ ...ingress, annotations }).graph.batch());
  const body = JSON.stringify(ingressObject({ name: 'web', host: 'a.test', service: 'app', ...ingress }));
  const webhook = await longestTurn(() => judge.judge(trimIngress(JSON.parse(body)), trimIngress(JSON.parse(body))));
  const source = sourceOf(world);
  let page = 0;
  for (const path of PAGES) {
    page = Math.max(page, await longestTurn(async () => JSON.stringify(await VIEWS.get(path)?.(source, QUERY))));
  }
  world.objects.ingresses.set('default/web', undefined);
  const removal = longestStep(world.graph.batch());
  return { change: Math.max(build, edit, removal), webhook, page };
}

/** Every annotation and ConfigMap key, with each kind of junk as long as the API server allows. */
export function slowestParser(): { name: string; ms: number } {
  const texts = LEADS.flatMap((lead) =>
    FILLERS.flatMap((filler) => [4000, 256_000].map((length) => `${lead.padEnd(length, filler)}!`)),
  );
  const parsers = new Map([...ANNOTATIONS, ...SETTINGS].map(([name, option]) => [option.parse, { name, option }]));
  let slowest = { name: '', ms: 0 };
  for (const { name, option } of parsers.values()) {
    const parseAll = function* (): Iterable<void> {
      for (const text of texts) yield new ValuesBuilder({ kind: 'ConfigMap', key: '' }).add(option, text);
    };
    const ms = longestStep(parseAll());
    if (ms > slowest.ms) slowest = { name, ms };
  }
  return slowest;
}
