import type { Route } from '../../../model/route.ts';
import type { PolicyField } from '../../../objects/route-policy/schema.ts';
import { programOfField } from '../../../policy/firewalls.ts';
import { Inexpressible } from './draft.ts';
import { asTemplate } from './values.ts';

type Field = PolicyField<'firewall'>;

const WITHOUT_RULES = (['Detect', 'Block'] as const).flatMap((mode): Field[] => [
  { mode },
  { mode, coreRuleSet: true },
  { mode, coreRuleSet: true, omitsRecommended: true },
]);

/** Unless the switches say it all, it has the whole program, with the ConfigMap's part written into it. */
export function firewallFieldOf({ firewall, path }: Route): Field | undefined {
  if (!firewall) return undefined;
  const [ruleSet, ...others] = firewall.ruleSets;
  if (!ruleSet || others.length > 0) throw new Inexpressible('the firewalls of several paths or owners');
  const bySwitches = WITHOUT_RULES.find((field) => programOfField(field).ruleSet?.id === ruleSet.id);
  return {
    ...(bySwitches ?? { rules: ruleSet.rules, omitsRecommended: true }),
    transactionID:
      firewall.transactionId && asTemplate(firewall.transactionId, path, "the firewall's name for a request"),
  };
}
