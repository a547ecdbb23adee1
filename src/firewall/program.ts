// Joins texts of rules into one program, as ModSecurity merges those of a location and of the blocks around it.

import { LRUCache } from 'lru-cache';
import type { RuleSet } from '../model/firewall.ts';
import { shortHash } from '../support/hash.ts';
import { CORE_RULES_VERSION } from './core-rule-ids.ts';
import type { RuleFinding } from './findings.ts';
import { CORE_RULE_FILES, CORE_RULES_FOLDER, CORE_SETUP_FILE, idsInFile } from './includes.ts';
import { AS_RECOMMENDED, type RulesSource, type SourceEntry } from './source.ts';

export interface RuleProgram {
  /** Absent if the engine is off. It lacks the directives that have a fault. */
  ruleSet?: RuleSet;
  /** For each source: its own, and those that show only beside the others. */
  findings: RuleFinding[][];
}

const CORE_SETUP_ID = 900_990;
const CORE_SETUP_VERSION = CORE_RULES_VERSION.replaceAll('.', '');

/** All that the file does. It is written out, since Coraza refuses a second SecDefaultAction for a phase. */
function coreSetupAt(line: number): SourceEntry[] {
  const text = `SecAction "id:${CORE_SETUP_ID},phase:1,pass,nolog,setvar:tx.crs_setup_version=${CORE_SETUP_VERSION}"`;
  const defaults = ['1', '2'].map((phase) => ({ line, phase, defaults: `phase:${phase},log,pass` }));
  return [...defaults, { line, id: CORE_SETUP_ID, text }];
}

/** A file is included once, where it is first named. */
function entriesOf(sources: readonly RulesSource[]): SourceEntry[][] {
  const included = new Set<string>();
  return sources.map(({ entries }) =>
    entries.flatMap((entry) => {
      if (!('file' in entry)) return [entry];
      if (included.has(entry.file)) return [];
      included.add(entry.file);
      return entry.file === CORE_SETUP_FILE ? coreSetupAt(entry.line) : [entry];
    }),
  );
}

/** The first source that has a setting decides. Where none has, these are ModSecurity's defaults and not Coraza's. */
function settingsOf(sources: readonly RulesSource[]): Record<string, string> {
  const given = sources.map(({ settings }) => settings).toReversed();
  const { SecRuleEngine, ...others } = Object.assign({ SecRequestBodyAccess: 'On' }, ...given);
  const sorted = Object.keys(others).sort();
  const own = sorted.filter((name) => others[name] !== AS_RECOMMENDED).map((name) => [name, others[name]]);
  return { ...Object.fromEntries(own), SecRuleEngine: SecRuleEngine || 'DetectionOnly' };
}

const ALL_CORE_RULES = CORE_RULE_FILES.map((file) => `Include ${file}`).join('\n');

function join(sources: readonly RulesSource[]): RuleProgram {
  const findings = sources.map((source) => [...source.findings]);
  const entries = entriesOf(sources);
  const ids = new Set(entries.flat().flatMap((entry) => ('file' in entry ? idsInFile(entry.file) : [])));
  const defaultsByPhase = new Map<string, string>();
  const rules: string[] = [];
  for (const [at, ofSource] of entries.entries()) {
    for (const entry of ofSource) {
      if ('file' in entry) {
        rules.push(`Include ${entry.file}`);
      } else if ('phase' in entry) {
        defaultsByPhase.set(entry.phase, `SecDefaultAction "${entry.defaults}"`);
      } else if (entry.id !== undefined && ids.has(entry.id)) {
        const clause = `has the id ${entry.id}, which another rule has too`;
        findings[at]?.push({ line: entry.line, clause, fix: 'Give it an id of its own.', kind: 'fault' });
      } else {
        if (entry.id !== undefined) ids.add(entry.id);
        rules.push(entry.text);
      }
    }
  }

  const exclusions = sources.flatMap((source, at) =>
    source.exclusions.flatMap(({ line, id, text }) => {
      if (id === undefined || ids.has(id)) return [text];
      const clause = `changes the rule ${id}, which is not loaded`;
      findings[at]?.push({ line, clause, fix: 'Check the id.', kind: 'ignored' });
      return [];
    }),
  );
  // Coraza applies these only to the rules before them, and cannot change a rule that it has removed.
  const isRemoval = (text: string): boolean => text.startsWith('SecRuleRemove');
  const settings = settingsOf(sources);
  if (settings.SecRuleEngine === 'Off') return { findings };
  const lines = [
    ...[...defaultsByPhase.values()].sort(),
    ...rules,
    ...exclusions.filter((text) => !isRemoval(text)),
    ...exclusions.filter(isRemoval),
    ...sources.toReversed().flatMap(({ mimeTypes }) => mimeTypes),
    ...Object.entries(settings).map(([name, value]) => `${name} ${value}`),
  ];
  const text = lines.join('\n').replace(ALL_CORE_RULES, `Include ${CORE_RULES_FOLDER}*.conf`);
  const blocks = settings.SecRuleEngine === 'On' || sources.some(({ mayEnforce }) => mayEnforce);
  return { ruleSet: { id: shortHash(`${blocks} ${text}`), rules: text, blocks }, findings };
}

// The ConfigMap's rules hold for every route, which then all share one text.
const programs = new LRUCache<string, RuleProgram>({
  max: 1000,
  maxSize: 16 * 1024 * 1024,
  sizeCalculation: ({ ruleSet }) => 1 + (ruleSet?.rules.length ?? 0),
});

/** The rules of the first source run first, and its settings win. */
export function programOf(sources: readonly RulesSource[]): RuleProgram {
  const key = sources.map(({ hash }) => hash).join();
  const program = programs.get(key) ?? join(sources);
  programs.set(key, program);
  return program;
}
