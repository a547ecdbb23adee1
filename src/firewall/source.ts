// Reads one text of ModSecurity's rules. Only what is understood whole is kept, in a spelling that Coraza reads alike.
import { MAX_RULES_LENGTH } from '../objects/route-policy/firewall.ts';
import { tooLong, ValueError } from '../references/value-error.ts';
import { shortHash } from '../support/hash.ts';
import type { Vetting } from './actions.ts';
import { ENGINE_SETTINGS, NEEDLESS_SETTINGS, vetMimeTypes, vetSetting } from './engine-settings.ts';
import { changeCounter, EXCLUSION_DIRECTIVES, type Exclusion, vetExclusions } from './exclusions.ts';
import { knownName, namesIn, type RuleFinding, reachesOutside } from './findings.ts';
import { filesIncludedBy, RECOMMENDED_FILE } from './includes.ts';
import { PatternChecker } from './patterns.ts';
import { continuesInChain, isRule, vetDefaultActions, vetRule } from './rules.ts';
import { type Statement, statementsIn } from './statements.ts';

/** Further directives are not read. */
const MAX_FAULTS = 100;

/** The value of a setting that the file of recommended settings has given last. */
export const AS_RECOMMENDED = '';

/** A rule, a marker, a built-in file, or the actions that rules of a phase have by default. */
export type SourceEntry =
  | { line: number; text: string; id?: number }
  | { line: number; file: string }
  | { line: number; phase: string; defaults: string };

export interface RulesSource {
  /** Of the text. */
  hash: string;
  entries: SourceEntry[];
  exclusions: (Exclusion & { line: number })[];
  /** By the directive's name. */
  settings: Record<string, string>;
  /** Those of the responses whose bodies are inspected, as directives. */
  mimeTypes: string[];
  /** A rule, or a part that cannot be read, may turn the engine on. */
  mayEnforce: boolean;
  findings: RuleFinding[];
}

const LOADING_RULES = namesIn('SecRemoteRules SecRuleScript');
const DIRECTIVES = [
  ...[...ENGINE_SETTINGS, ...NEEDLESS_SETTINGS, ...EXCLUSION_DIRECTIVES, ...LOADING_RULES],
  ...namesIn('Include SecAction SecArgumentSeparator SecDefaultAction SecMarker SecRule'),
  ...namesIn('SecResponseBodyMimeType SecResponseBodyMimeTypesClear'),
];

/** A rule with those that are chained to it, or any other directive by itself. */
type Chain = [Statement, ...Statement[]];

function chainsIn(statements: readonly Statement[]): Chain[] {
  const chains: Chain[] = [];
  for (const statement of statements) {
    const open = chains.at(-1);
    const previous = open?.at(-1);
    if (open && previous && continuesInChain(previous) && isRule(statement)) open.push(statement);
    else chains.push([statement]);
  }
  return chains;
}

function include(source: RulesSource, { line, args }: Statement): void {
  for (const file of filesIncludedBy(args.join(' '))) {
    source.entries.push({ line, file });
    if (file !== RECOMMENDED_FILE) continue;
    for (const name of ENGINE_SETTINGS) source.settings[name] = AS_RECOMMENDED;
  }
}

function markerIn({ args }: Statement): string {
  const [, marker] = /^'?([\w.-]+)'?$/.exec(args.join(' ')) ?? [];
  if (marker) return `SecMarker ${marker}`;
  throw new ValueError('has a marker that cannot be read', 'Name it with letters, digits and dashes.');
}

function add(source: RulesSource, chain: Chain, vetting: Vetting): void {
  const [statement] = chain;
  const { line, args } = statement;
  const name = knownName('directive', statement.name, DIRECTIVES);
  if (
    chain.some((link) => link.hasStrayQuote || link.args.some((arg) => /(?<!\\)(\\\\)*\\$|[^\P{Cc}\t\n]/u.test(arg)))
  ) {
    throw new ValueError('has a stray quote, backslash or control character', 'Check where its quotes close.');
  }
  if (isRule(statement)) {
    const rule = vetRule(chain, vetting);
    if (rule) source.entries.push({ line, ...rule });
  } else if (name === 'SecDefaultAction') {
    const [phase, defaults] = vetDefaultActions(statement, vetting);
    source.entries.push({ line, phase, defaults });
  } else if (name === 'SecMarker') {
    source.entries.push({ line, text: markerIn(statement) });
  } else if (name === 'Include') {
    include(source, statement);
  } else if (EXCLUSION_DIRECTIVES.includes(name)) {
    for (const exclusion of vetExclusions(name, args, vetting)) source.exclusions.push({ line, ...exclusion });
  } else if (ENGINE_SETTINGS.includes(name)) {
    source.settings[name] = vetSetting(name, args);
  } else if (name.startsWith('SecResponseBodyMimeType')) {
    source.mimeTypes.push(name.endsWith('Clear') ? name : `${name} ${vetMimeTypes(args).join(' ')}`);
  } else if (LOADING_RULES.includes(name)) {
    throw reachesOutside(name);
  } else if (name === 'SecArgumentSeparator' && args.join('') !== '&') {
    throw new ValueError('sets another separator than &, which the firewall lacks', 'Remove it.', 'Unsupported');
  } else {
    const clause = `has ${name}, which the firewall has no need of: it logs each match to its standard output`;
    source.findings.push({ line, clause, fix: 'It can be removed.', kind: 'needless' });
  }
}

const textOf = (chain: Chain): string => chain.flatMap(({ name, args }) => [name, ...args]).join(' ');

/** It is set as the directive would set it, so that a wider text's `SecRuleEngine Off` does not hide the fault. */
function assumeEngineOn(source: RulesSource): void {
  source.mayEnforce = true;
  source.settings.SecRuleEngine = 'On';
}

/** What cannot be read counts as turning the engine on, unless it plainly does not. */
const MAY_SET_ENGINE = /SecRuleEngine|SecRemoteRules|\bInclude\b|'\s*;/i;

export function readRulesSource(text: string): RulesSource {
  if (text.length > MAX_RULES_LENGTH) throw tooLong(`is longer than ${MAX_RULES_LENGTH} characters`);
  const source: RulesSource = {
    hash: shortHash(text),
    entries: [],
    exclusions: [],
    settings: {},
    mimeTypes: [],
    mayEnforce: false,
    findings: [],
  };
  const patterns = new PatternChecker();
  const countChanges = changeCounter();
  let faults = 0;
  for (const chain of chainsIn(statementsIn(text))) {
    const [{ line }] = chain;
    const leaveOut = (clause: string, fix: string): void => {
      source.findings.push({ line, clause, fix, kind: 'ignored' });
    };
    source.mayEnforce ||= /ruleEngine\s*=\s*On/i.test(textOf(chain));
    try {
      add(source, chain, { patterns, leaveOut, countChanges });
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      source.findings.push({ line, clause: error.message, fix: error.fix, kind: 'fault' });
      const isLast = ++faults === MAX_FAULTS;
      if (isLast || MAY_SET_ENGINE.test(textOf(chain))) assumeEngineOn(source);
      if (isLast) break;
    }
  }
  return source;
}
