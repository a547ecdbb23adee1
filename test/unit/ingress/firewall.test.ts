import assert from 'node:assert/strict';
import { it } from 'node:test';
import { World } from './fixture.ts';

type Values = Record<string, string>;

const enabled = (rules?: string): Values => ({
  'enable-modsecurity': 'true',
  ...(rules && { 'modsecurity-snippet': rules }),
});

const ON = 'SecRuleEngine On';
const SWITCHING_RULE = 'SecRule REQUEST_URI "@beginsWith /a" \\\n "id:1,pass,ctl:ruleEngine=On"';
const rule = (id: number): string => `SecAction "id:${id},phase:1,pass"`;
const CORE = { 'enable-owasp-core-rules': 'true' };
const CORE_EVERYWHERE = { 'enable-owasp-modsecurity-crs': 'true' };

function worldWith(annotations: Values, settings: Values = {}, controller = {}): World {
  return new World(controller).service('app').settings(settings).ingress({ annotations });
}

const toldTo = (world: World, owner: string): string =>
  world
    .problems(owner)
    .map(({ reason }) => reason)
    .join();

const routeIn = (world: World) => world.host('a.test').routes.find(({ origin }) => origin);

/** Such as `blocks: 1 recommended core`. */
function outcomeIn(world: World): string {
  const { action, firewall } = routeIn(world);
  if (action.status === 503) return 'closed';
  if (!firewall) return 'none';
  const [{ rules, blocks }] = firewall.ruleSets;
  const parts = [...rules.matchAll(/id:(\d{1,3}),|@(recommended)|@owasp_crs/g)].map(
    ([, id, recommended]) => id ?? recommended ?? 'core',
  );
  return `${blocks ? 'blocks' : 'detects'}: ${parts.join(' ')}`.trim();
}

const outcomeOf = (annotations: Values, settings?: Values): string => outcomeIn(worldWith(annotations, settings));

it("the annotations choose the rules as ingress-nginx's template does", () => {
  assert.equal(outcomeOf({ 'modsecurity-snippet': ON, ...CORE }), 'none');
  assert.equal(outcomeOf(enabled()), 'detects: recommended');
  assert.equal(outcomeOf({ ...enabled(), ...CORE }), 'detects: recommended core');
  assert.equal(outcomeOf(enabled(rule(1))), 'detects: 1');
  assert.equal(outcomeOf({ ...enabled(`${ON}\n${rule(1)}`), ...CORE }), 'blocks: 1 core');
  assert.equal(outcomeOf(enabled('SecRuleEngine Off')), 'none');
  assert.equal(outcomeOf(enabled(SWITCHING_RULE)), 'blocks: 1');
});

it("the ConfigMap's rules come after an Ingress's, whose settings win", () => {
  const global = { ...enabled(`${ON}\n${rule(2)}`), ...CORE_EVERYWHERE };
  assert.equal(outcomeOf({}, enabled()), 'detects: recommended');
  assert.equal(outcomeOf({}, global), 'blocks: 2 core');
  assert.equal(outcomeOf({ 'modsecurity-snippet': rule(1), ...CORE }, global), 'blocks: 1 2 core');
  assert.equal(outcomeOf({ 'enable-owasp-core-rules': 'false' }, global), 'blocks: 2 core');
  assert.equal(outcomeOf({ 'modsecurity-snippet': 'SecRuleEngine DetectionOnly' }, global), 'detects: 2 core');
  assert.equal(outcomeOf({ 'enable-modsecurity': 'false' }, global), 'none');
  assert.equal(outcomeOf({ 'modsecurity-snippet': ON, ...CORE }, enabled()), 'blocks: core recommended');
});

it("the ConfigMap's other keys count only with its own enable-modsecurity", () => {
  assert.equal(outcomeOf(enabled(), { 'modsecurity-snippet': ON, ...CORE_EVERYWHERE }), 'detects: recommended');
  const world = worldWith({ ...enabled(), ...CORE }, CORE_EVERYWHERE);
  assert.equal(outcomeIn(world), 'detects: recommended');
  assert.match(toldTo(world, 'Ingress default/web'), /Overridden/);
});

it("nginx's own directives for ModSecurity hold too", () => {
  const located = (text: string): Values => ({ 'configuration-snippet': text });
  const blocking = `modsecurity_rules '${ON}\n${rule(3)}';`;
  assert.equal(outcomeOf({ ...enabled(), ...located('modsecurity off;') }), 'none');
  assert.equal(outcomeOf(located(blocking)), 'none');
  assert.equal(outcomeOf(located(`modsecurity on; ${blocking}`)), 'blocks: 3');
  assert.equal(outcomeOf(located(blocking), enabled()), 'blocks: 3 recommended');
  assert.equal(outcomeOf({ 'server-snippet': `modsecurity on; ${blocking}` }), 'blocks: 3');
  const inHttp = { 'http-snippet': `modsecurity on; ${blocking}` };
  assert.equal(outcomeOf({}, inHttp), 'blocks: 3');
  const file = 'modsecurity_rules_file /etc/nginx/owasp-modsecurity-crs/nginx-modsecurity.conf;';
  assert.equal(outcomeOf(located(file), inHttp), 'blocks: core 3');
  assert.equal(outcomeOf(located('modsecurity on; modsecurity_rules_file /etc/own.conf;')), 'closed');
});

it('a fault closes routes only if their rules might block, and is told either way', () => {
  const faulty = 'SecRule ARGS "@rx (" "id:9,deny"';
  const outcomes = {
    'detects: 1': [`${faulty}\n${rule(1)}`],
    closed: [
      `${ON}\n${faulty}`,
      'Include /etc/own.conf',
      'SecRuleEngine Onn',
      "SecRuleEngine DetectionOnly\n'; deny all; #",
    ],
  };
  for (const [outcome, snippets] of Object.entries(outcomes)) {
    for (const rules of snippets) {
      const world = worldWith(enabled(rules));
      assert.equal(outcomeIn(world), outcome, rules);
      assert.match(toldTo(world, 'Ingress default/web'), /InvalidValue/, rules);
    }
  }
  const world = worldWith({}, enabled(`${ON}\n${faulty}`));
  assert.equal(outcomeIn(world), 'closed');
  assert.match(toldTo(world, 'ConfigMap default/settings'), /InvalidValue/);
});

it("the ConfigMap's SecRuleEngine Off does not hide a fault that may have turned the engine on", () => {
  const off = 'SecRuleEngine Off';
  for (const rules of ['Include /etc/own.conf', 'SecRuleEngine Onn', `${off}\nInclude /etc/own.conf`]) {
    const world = worldWith(enabled(rules), enabled(off));
    assert.equal(outcomeIn(world), 'closed', rules);
    assert.match(toldTo(world, 'Ingress default/web'), /InvalidValue/, rules);
  }
  assert.equal(outcomeOf(enabled(off), enabled('Include /etc/own.conf')), 'none');
});

it('without a firewall, rules that might block close their routes, and the others are warned of', () => {
  const lacking = { lacksFirewall: { fix: 'Run one.' } };
  for (const [rules, outcome] of [
    [ON, 'closed'],
    [SWITCHING_RULE, 'closed'],
    [undefined, 'none'],
  ]) {
    const world = worldWith(enabled(rules), {}, lacking);
    assert.equal(outcomeIn(world), outcome, rules);
    assert.match(toldTo(world, 'Ingress default/web'), /Unsupported/, rules);
  }
  assert.equal(outcomeIn(worldWith({}, enabled(ON), lacking)), 'closed');
  assert.deepEqual(worldWith(enabled('SecRuleEngine Off'), {}, lacking).problems('Ingress default/web'), []);
});

it("a rewrite to another Ingress's path meets the rules of both", () => {
  const rewriting = { ...enabled(rule(1)), 'configuration-snippet': 'rewrite ^ /other last;' };
  const world = new World()
    .service('app')
    .ingress({ annotations: rewriting })
    .ingress({ name: 'other', paths: ['/other'], annotations: enabled(rule(2)) });
  const counts = world
    .host('a.test')
    .routes.map(({ origin, firewall }) => `${origin.object.key} ${firewall.ruleSets.length}`);
  assert.deepEqual([...new Set(counts)], ['default/other 1', 'default/other 2', 'default/web 1']);
});
