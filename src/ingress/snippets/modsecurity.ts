import { readRulesSource } from '../../firewall/source.ts';
import { type OwnedRules, RULES_OF_SNIPPETS, rulesOfSnippets } from '../features/firewall.ts';
import type { Option } from '../options/option.ts';
import type { Context, Overlay } from '../routes/context.ts';
import { type Directive, translating } from './syntax.ts';

/** A block's `modsecurity_rules` and `modsecurity_rules_file`, before those of the blocks around it. */
export function rulesOverlay(
  block: readonly Directive[],
  context: Context,
  owner: Context,
  option: Option<unknown>,
): Overlay {
  const own = block
    .filter(({ name }) => name === 'modsecurity_rules' || name === 'modsecurity_rules_file')
    .map((directive): OwnedRules => {
      const text = directive.args.join(' ');
      const rules = directive.name.endsWith('_file') ? `Include ${text}` : text;
      return { source: translating(directive, () => readRulesSource(rules)), owner, option };
    });
  return own.length > 0 ? { [RULES_OF_SNIPPETS]: [...own, ...rulesOfSnippets(context)] } : {};
}
