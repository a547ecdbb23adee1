import { missingFirewall, UNINSPECTED } from '../firewall/availability.ts';
import { programOf, type RuleProgram } from '../firewall/program.ts';
import { closingFaultsIn, reportsOf } from '../firewall/reports.ts';
import { readRulesSource } from '../firewall/source.ts';
import { CORE_RULE_SET, RECOMMENDED_SETTINGS } from '../firewall/stock.ts';
import type { Firewall } from '../model/firewall.ts';
import type { PolicyField } from '../objects/route-policy/schema.ts';
import { BrokenField, fromField, type PolicyReading } from './reading.ts';
import { parseTemplate } from './templates.ts';

const ENGINES = { Detect: readRulesSource('SecRuleEngine DetectionOnly'), Block: readRulesSource('SecRuleEngine On') };
const NO_RULES = readRulesSource('');

export function programOfField(field: PolicyField<'firewall'>): RuleProgram {
  const { mode, coreRuleSet, omitsRecommended } = field;
  return programOf([
    mode ? ENGINES[mode] : NO_RULES,
    fromField(field, 'rules', readRulesSource) ?? NO_RULES,
    omitsRecommended ? NO_RULES : RECOMMENDED_SETTINGS,
    coreRuleSet ? CORE_RULE_SET : NO_RULES,
  ]);
}

/** Nothing if no rule is to run. */
export function firewallOfField(field: PolicyField<'firewall'>, reading: PolicyReading): Firewall | undefined {
  const transactionId = fromField(field, 'transactionID', (text) => parseTemplate(text, { use: 'header' }));
  const { ruleSet, findings } = programOfField(field);
  if (!ruleSet) return undefined;
  const ownFindings = findings.flat();
  const [fault] = ruleSet.blocks ? closingFaultsIn(ownFindings) : [];
  if (fault) throw new BrokenField('.rules', fault);
  for (const report of reportsOf(ownFindings, ruleSet.blocks))
    reading.tell({ field: 'spec.firewall.rules', ...report });

  const { lacksFirewall } = reading.references.options;
  if (!lacksFirewall) return { ruleSets: [ruleSet], transactionId };
  if (ruleSet.blocks) throw missingFirewall(lacksFirewall.fix);
  reading.tell({ field: 'spec.firewall', reason: 'Unsupported', message: UNINSPECTED, fix: lacksFirewall.fix });
  return undefined;
}

/** Those of the policies, from the widest to the nearest. */
export function firewallsOfPolicies(layers: readonly { parts: { firewall?: Firewall } }[]): Firewall[] {
  return layers.flatMap(({ parts }) => parts.firewall ?? []);
}

/** With which it may refuse a request, besides the statuses that any guard has. */
export function statusesOfRules({ ruleSets }: Firewall): number[] {
  const named = ruleSets.flatMap(({ rules }) => [...rules.matchAll(/\bstatus:(\d+)/g)]);
  return [415, ...named.map(([, status]) => Number(status))];
}
