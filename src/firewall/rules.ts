// One rule: a SecAction or a SecRule, with those that are chained to it.
import { ValueError } from '../references/value-error.ts';
import {
  DISRUPTIVE_ACTIONS,
  limitEncoders,
  type RuleAction,
  spellActions,
  type Vetting,
  valueAmong,
  vetActions,
} from './actions.ts';
import { vetOperator } from './operators.ts';
import type { Statement } from './statements.ts';
import { LackingVariable, needsRequestBody, vetTargets } from './targets.ts';

export interface VettedRule {
  id: number;
  /** A line for each link of its chain. */
  text: string;
}

interface Link {
  /** Absent for a SecAction. */
  test?: { targets: string; operator: string };
  actions: RuleAction[];
}

const ONLY_ON_FIRST_LINK = [...DISRUPTIVE_ACTIONS, 'skip', 'skipAfter'];

const isSecAction = ({ name }: Statement): boolean => name.toLowerCase() === 'secaction';

export const isRule = (statement: Statement): boolean => isSecAction(statement) || /^secrule$/i.test(statement.name);

/** As written, with the quoted values taken out. */
function bareActionsOf(statement: Statement): string {
  return (statement.args[isSecAction(statement) ? 0 : 2] ?? '').replace(/'(?:[^'\\]|\\.)*'?/gs, ',');
}

export function continuesInChain(statement: Statement): boolean {
  return isRule(statement) && /(^|,)\s*chain\s*(,|$)/i.test(bareActionsOf(statement));
}

function linkOf(statement: Statement, vetting: Vetting): Link {
  const { args } = statement;
  const [first = '', operator, actions = ''] = args;
  if (isSecAction(statement)) {
    if (args.length === 1) return { actions: limitEncoders(vetActions(first, vetting), 0) };
    throw new ValueError('is no complete SecAction', 'Write it like SecAction "id:1,phase:1,pass".');
  }
  if (operator === undefined || args.length > 3) {
    throw new ValueError('is no complete SecRule', 'Write it like SecRule ARGS "@contains x" "id:1,phase:2,deny".');
  }
  const test = { targets: vetTargets(first, vetting.patterns), operator: vetOperator(operator, vetting.patterns) };
  return { test, actions: limitEncoders(vetActions(actions, vetting), 1) };
}

function spellLink({ test, actions }: Link): string {
  const list = actions.length > 0 ? ` "${spellActions(actions)}"` : '';
  return test ? `SecRule ${test.targets} "${test.operator}"${list}` : `SecAction${list || ' "t:none"'}`;
}

function ruleOf(links: Link[]): VettedRule {
  const [first = { actions: [] }, ...others] = links;
  const id = valueAmong(first.actions, 'id');
  if (id === undefined) throw new ValueError('is a rule without an id', 'Add one to its actions, such as id:1001.');
  const misplaced = others.flatMap(({ actions }) => actions).find(({ name }) => ONLY_ON_FIRST_LINK.includes(name));
  if (misplaced) {
    throw new ValueError(`has ${misplaced.name} further down its chain`, "Move it to the chain's first rule.");
  }
  // ModSecurity's default is 1 and Coraza's is 2. The later one is kept for a rule that could miss a body otherwise.
  const value = links.some(({ test }) => test && needsRequestBody(test.targets)) ? '2' : '1';
  const phase = valueAmong(first.actions, 'phase') ? [] : [{ name: 'phase', value }];
  const phased = { ...first, actions: [...phase, ...first.actions] };
  return { id: Number(id), text: [phased, ...others].map(spellLink).join('\n') };
}

/** Whether a match changes nothing but the log, and what is kept between requests. */
function onlyLogs(chain: readonly Statement[]): boolean {
  const decides = /\b(setvar\s*:\s*'?!?tx|ctl\s*:|skip)/i;
  const passes = chain.some((statement) => /(^|,)\s*pass\s*(,|$)/i.test(bareActionsOf(statement)));
  return passes && !chain.some(({ args }) => decides.test(args.at(-1) ?? ''));
}

/** Nothing if it is left out. */
export function vetRule(chain: readonly Statement[], vetting: Vetting): VettedRule | undefined {
  const last = chain.at(-1);
  if (last && continuesInChain(last)) {
    throw new ValueError('begins a chain that has no end', 'Remove the action chain from its last rule.');
  }
  try {
    return ruleOf(chain.map((statement) => linkOf(statement, vetting)));
  } catch (error) {
    if (!(error instanceof LackingVariable) || !(error.isParserFlag || onlyLogs(chain))) throw error;
    vetting.leaveOut(error.message, error.fix);
    return undefined;
  }
}

/** The phase and the actions of a SecDefaultAction. */
export function vetDefaultActions({ args }: Statement, vetting: Vetting): [phase: string, actions: string] {
  const actions = vetActions(args.join(','), vetting).filter(({ name, value }) => name !== 't' || value !== 'none');
  const phase = valueAmong(actions, 'phase') ?? '1';
  const outcomes = actions.filter(({ name }) => DISRUPTIVE_ACTIONS.includes(name) && name !== 'block');
  const others = actions.filter(({ name }) => /^(log|nolog|status)$/.test(name));
  const isDescriptive = ({ name }: RuleAction): boolean => /^(phase|tag|msg|severity)$/.test(name);
  if (outcomes.length === 1 && actions.filter(isDescriptive).length + others.length + 1 === actions.length) {
    return [phase, spellActions([{ name: 'phase', value: phase }, ...others, ...outcomes])];
  }
  throw new ValueError('is no sound SecDefaultAction', 'Write it like "phase:2,log,deny,status:403".');
}
