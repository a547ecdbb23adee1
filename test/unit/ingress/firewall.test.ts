import assert from 'node:assert/strict';
import { it } from 'node:test';
import { annotated } from './fixture.ts';

const enabled = (rules?: string): Record<string, string> => ({
  'enable-modsecurity': 'true',
  ...(rules && { 'modsecurity-snippet': rules }),
});

function outcomeOf(annotations: Record<string, string>, settings: Record<string, string> = {}): string {
  const world = annotated(annotations).settings(settings);
  if (world.routes().join().includes('503')) return 'closed';
  return world.problems('Ingress default/web').length > 0 ? 'warned' : 'served';
}

const ON = 'SecRuleEngine On';
const SWITCHING_RULE = 'SecRule REQUEST_URI "@beginsWith /a" \\\n "id:1,pass,ctl:ruleEngine=On"';

it('ModSecurity closes a route only if it might block', () => {
  const outcomes = {
    served: ['SecRuleEngine Off', `${ON}\n${SWITCHING_RULE}\nSecRuleEngine Off`],
    warned: [undefined, `# ${ON}\nSecRuleEngine DetectionOnly`, 'Include /etc/nginx/modsecurity/modsecurity.conf'],
    closed: [
      ON,
      'SecRuleEngine Off\nsecruleengine "on"',
      SWITCHING_RULE,
      'Include /etc/own.conf',
      "SecRuleEngine Off\n'; deny all; #",
    ],
  };
  for (const [outcome, snippets] of Object.entries(outcomes)) {
    for (const rules of snippets) assert.equal(outcomeOf(enabled(rules)), outcome, rules);
  }
  assert.equal(outcomeOf({ 'modsecurity-snippet': ON }), 'served');
});

it("an Ingress inherits the ConfigMap's engine, and may turn it off or on", () => {
  assert.equal(outcomeOf({}, enabled(ON)), 'closed');
  assert.equal(outcomeOf({}, enabled()), 'served');
  assert.equal(outcomeOf({ 'enable-modsecurity': 'false' }, enabled(ON)), 'served');
  assert.equal(outcomeOf({ 'modsecurity-snippet': 'SecRuleEngine DetectionOnly' }, enabled(ON)), 'served');
  assert.equal(outcomeOf({ 'modsecurity-snippet': 'SecRuleEngine DetectionOnly' }, enabled(SWITCHING_RULE)), 'closed');
  assert.equal(outcomeOf({ 'modsecurity-snippet': ON }, enabled()), 'closed');
  assert.equal(outcomeOf(enabled(), { 'modsecurity-snippet': ON }), 'warned');
});
