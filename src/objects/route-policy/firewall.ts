import * as z from 'zod';
import { closedObject } from '../schemas/validate.ts';
import { choiceOf, optional, optionalFlag, templateText } from './fields.ts';

/** A text of rules may be as long, wherever it is written. */
export const MAX_RULES_LENGTH = 128 * 1024;

export function firewallField() {
  const rules = z.string().max(MAX_RULES_LENGTH, `is too long. Use up to ${MAX_RULES_LENGTH} characters.`);
  const firewall = closedObject({
    mode: optional(
      choiceOf('Detect', 'Block'),
      '`Detect` only logs what matches. That is the default, unless `rules` has a `SecRuleEngine`.',
    ),
    coreRuleSet: optionalFlag('Loads the OWASP Core Rule Set.'),
    rules: optional(rules, "In ModSecurity's language. They run first, and their settings win."),
    omitsRecommended: optionalFlag('Leaves out the recommended settings, by which JSON and XML bodies are parsed.'),
    transactionID: optional(templateText(), "What the firewall's log calls a request. By default its id."),
  });
  return { firewall: optional(firewall, 'Has the web application firewall inspect requests and responses.') };
}
