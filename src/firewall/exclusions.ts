// The directives that change or remove other rules. In ModSecurity they hold wherever they stand.
import { MAX_RULES_LENGTH } from '../objects/route-policy/firewall.ts';
import { ValueError } from '../references/value-error.ts';
import { limitEncoders, spellActions, type Vetting, vetActions } from './actions.ts';
import { namesIn } from './findings.ts';
import { vetTargets } from './targets.ts';

export interface Exclusion {
  text: string;
  /** The one rule that it changes. Coraza refuses it if there is no such rule. */
  id?: number;
}

export const EXCLUSION_DIRECTIVES = namesIn(`
  SecRuleRemoveById SecRuleRemoveByMsg SecRuleRemoveByTag SecRuleUpdateActionById SecRuleUpdateTargetById
  SecRuleUpdateTargetByMsg SecRuleUpdateTargetByTag`);

function rangesOfIds(args: readonly string[]): [first: number, last: number][] {
  const words = args
    .join(' ')
    .split(/[\s,']+/)
    .filter(Boolean);
  const ranges = words.map((word): [number, number] => {
    const [, first, last = first] = /^(\d{1,15})(?:-(\d{1,15}))?$/.exec(word) ?? [];
    return [Number(first), Number(last)];
  });
  if (ranges.length > 0 && ranges.every(([first, last]) => first <= last)) return ranges;
  throw new ValueError('has ids that cannot be read', 'Write them like 920350 942100-942199.');
}

const spellRange = ([first, last]: [number, number]): string => (first === last ? `${first}` : `${first}-${last}`);

function labelIn(name: string, args: readonly string[]): string {
  const label = args.join(' ').replace(/^'(.*)'$/, '$1');
  if ((name.endsWith('Tag') ? /^[^\s"\\]+$/ : /^[^\n"\\]+$/).test(label)) return `"${label}"`;
  throw new ValueError(`gives ${name} no tag or message that can be read`, 'Give one, between double quotes.');
}

function changeOf(name: string, text: string, vetting: Vetting): string {
  if (name.includes('Target')) return vetTargets(text, vetting.patterns);
  const actions = vetActions(text, vetting).filter((action) => !/^(id|phase|chain)$/.test(action.name));
  return spellActions(limitEncoders(actions, 0));
}

export function vetExclusions(name: string, args: readonly string[], vetting: Vetting): Exclusion[] {
  if (name === 'SecRuleRemoveById') return [{ text: `${name} ${rangesOfIds(args).map(spellRange).join(' ')}` }];
  if (name.includes('Remove')) return [{ text: `${name} ${labelIn(name, args)}` }];
  const change = changeOf(name, args.at(-1) ?? '', vetting);
  const chosen = args.slice(0, -1);
  if (!name.endsWith('ById')) return [{ text: `${name} ${labelIn(name, chosen)} "${change}"` }];
  // Coraza stops at the first id of a list, so the change is written out for each.
  const ranges = rangesOfIds(chosen).filter(() => change !== '');
  vetting.countChanges(ranges.length * (name.length + change.length));
  return ranges.map((range) => ({
    text: `${name} ${spellRange(range)} "${change}"`,
    ...(range[0] === range[1] && { id: range[0] }),
  }));
}

/** For one text of rules. */
export function changeCounter(): Vetting['countChanges'] {
  let total = 0;
  return (length) => {
    total += length;
    if (total <= MAX_RULES_LENGTH) return;
    throw new ValueError('changes too many rules', 'Name them by a range of ids, or by a tag.', 'TooLarge');
  };
}
