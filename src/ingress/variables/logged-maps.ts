// All routes share the log's format, so a `map` in it cannot fork them. It is looked up as each line is written.
import type { Condition } from '../../model/route.ts';
import type { Choice } from '../../model/telemetry.ts';
import { variablesWithin } from '../../model/telemetry.ts';
import { ValueError } from '../../references/value-error.ts';
import { alternativesOf, isShort } from '../../regex/short-patterns.ts';
import { Allowance } from '../limits/allowance.ts';
import type { Values } from '../options/values.ts';
import { forkOnMaps } from '../snippets/fork-on-maps.ts';
import { faultOfDefinition, type LookupContext, lookupOf } from '../snippets/lookups.ts';
import { SEE_MAPS, type VariableScope } from './template.ts';

/** The facts that Envoy can test and join when it writes a log line. */
const READABLE_FACTS =
  /^(header|responseHeader|cookie|queryParameter|rawUri|uri|path|query|host|authority|method|protocol|scheme|status|clientAddress|forwardedFor|requestId|serverName|label|capture|joinedValue|withoutFinalDot)$/;

const MAX_WEIGHT = 50_000;
const MAX_READINGS = 32;
const MAX_JSON_LENGTH = 8000;

function regexesOf(condition: Condition): string[] {
  if (!('subject' in condition && 'matches' in condition.test)) return [];
  return alternativesOf(condition.test.matches).map(({ source }) => source);
}

/** How often a variable is read, with once for each regex that a test comes to. */
function readingsIn({ cases }: Choice): number {
  const inTest = (condition: Condition): number =>
    'subject' in condition ? variablesWithin([condition.subject]).length * (regexesOf(condition).length || 1) : 1;
  const counts = cases.flatMap(({ when, value }) => [...when.map(inTest), variablesWithin(value).length]);
  return counts.reduce((sum, count) => sum + count, 0);
}

function checkLoggable(choice: Choice): void {
  const variables = variablesWithin([choice]);
  if (variables.some(({ fact }) => fact === 'addressDigits')) {
    throw new ValueError('needs a geo block, which Envoy cannot look up for the log', '');
  }
  if (variables.some(({ fact }) => !READABLE_FACTS.test(fact))) {
    throw new ValueError('uses a variable that Envoy cannot look up or join for the log', '');
  }
  const tested = choice.cases.flatMap(({ when }) => when.flatMap(regexesOf));
  const grouped = variables.flatMap((variable) => (variable.fact === 'capture' ? variable.pattern.source : []));
  if (![...tested, ...grouped].every(isShort)) throw new ValueError('has a regex that is too long for the log', '');
  if (readingsIn(choice) > MAX_READINGS || JSON.stringify(choice).length > MAX_JSON_LENGTH) {
    throw new ValueError('has too many entries for the log', '');
  }
}

function choiceOf(name: string, context: LookupContext): Choice {
  const start = { when: [], defined: undefined, blocks: [], stopped: false };
  const branches = context.env.allowance.attempt(() => forkOnMaps([`\${${name}}`], start, context));
  if (!branches) throw new ValueError('has too many entries for the log', '');
  const choice = { cases: branches.map(({ when, defined }) => ({ when, value: defined?.[name] ?? [] })) };
  checkLoggable(choice);
  return choice;
}

/** Nothing if no map defines the variable. Throws a `ValueError` if the log cannot have it. */
export function buildLoggedChoice(name: string, settings: Values, scope: VariableScope): Choice | undefined {
  const context = { env: { settings, allowance: new Allowance(MAX_WEIGHT) }, host: { ruleName: '' }, scope };
  // That one depends on a location's `valid_referers`.
  if (name === 'invalid_referer' || !lookupOf(name, undefined, context)) return undefined;
  try {
    return choiceOf(name, context);
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    throw new ValueError(faultOfDefinition(name, error), SEE_MAPS);
  }
}
