import type { Condition, Route } from '../../model/route.ts';
import { variablesWithin } from '../../model/telemetry.ts';
import { holdsPath, type Text, type Variable } from '../../model/text.ts';
import { unlessEmpty } from '../../support/unless-empty.ts';
import type { Route as EnvoyRoute } from '../api/generated.ts';
import { Formats } from '../formats/formats.ts';
import { headerOf } from '../formats/variables.ts';
import { INTERNAL, INTERNAL_PREFIX } from '../internal-headers.ts';
import { matchOf, needsCloserReading, testedValueOf } from '../routes/match.ts';
import type { Filter } from './filter.ts';
import { idleLuaFilter, luaScript, runLua } from './lua.ts';

const SCRIPT = 'tested-values';

function partsOf(subject: Variable): Text {
  if (subject.fact === 'addressDigits') return partsOf(subject.of);
  return subject.fact === 'joinedValue' ? subject.parts : [subject];
}

/** The policy script of a connection that lacks this filter would not clear the headers, nor ask for other logins. */
function needsCurrentScripts({ when, clearedPrefixes, access }: Route): boolean {
  return clearedPrefixes !== undefined || access?.otherLogins !== undefined || when.some(testedValueOf);
}

/** The tested headers that forwarding removes or edits. A request that is started again must get them back. */
function headersToKeep(routes: readonly Route[]): string[] {
  const subjects = routes.flatMap(({ when }) => when.flatMap((one) => ('subject' in one ? one.subject : [])));
  const tested = variablesWithin(subjects).filter(({ fact }) => fact === 'header');
  if (tested.length === 0) return [];
  const edits = routes.flatMap(({ action }) => (action.kind === 'forward' ? action.requestHeaders : []));
  const edited = new Set(edits.map(({ name }) => name));
  const names = new Set(tested.flatMap((variable) => headerOf(variable) ?? []));
  return [...names].filter((name) => name.startsWith(INTERNAL_PREFIX) || edited.has(name));
}

/** Routes match on headers, so this puts into headers what else a host's conditions test. Other hosts run no Lua. */
export const testedValues: Filter = {
  name: SCRIPT,
  idleUnlessTold: true,
  sharedSwitch: 'seldom-used',
  config: () => idleLuaFilter(SCRIPT, { [SCRIPT]: luaScript(SCRIPT, { text: 'policy/text.lua' }) }),
  forHost({ host, literalHost }) {
    const keep = unlessEmpty(headersToKeep(host.routes));
    if (!keep && !host.routes.some(needsCurrentScripts)) return undefined;
    const tested = host.routes.flatMap(({ when }) => when.flatMap((condition) => testedValueOf(condition) ?? []));
    const formats = new Formats(literalHost);
    const values = [...new Map(tested.map(({ header, subject }) => [header, subject]))].map(([header, subject]) => ({
      header,
      text: formats.forLua(partsOf(subject)),
      holdsPath: holdsPath(subject),
      isAddress: subject.fact === 'addressDigits',
    }));
    return runLua(SCRIPT, { values, keep });
  },
};

function onlyIfTested(isTested: boolean, route: EnvoyRoute): EnvoyRoute {
  const headers = [...(route.match?.headers ?? []), { name: INTERNAL.tested, present_match: isTested }];
  return { ...route, match: { ...route.match, headers } };
}

function asEnvoyReadsIt(condition: Condition): Condition {
  if (!('subject' in condition && needsCloserReading(condition.subject))) return condition;
  return { ...condition, subject: { fact: condition.subject.fact, name: condition.subject.name } };
}

/**
 * A route's rendering, and before it what takes the requests for which the filter has not run, as on a connection that
 * is older than the filter. They are refused, unless the filter only looks for other spellings of what Envoy can find.
 */
export function withUntested(route: Route, render: (route: Route) => EnvoyRoute[]): EnvoyRoute[] {
  if (!needsCurrentScripts(route)) return render(route);
  const simpler = { ...route, when: route.when.map(asEnvoyReadsIt) };
  if (!needsCurrentScripts(simpler)) {
    return [
      ...render(simpler).map((one) => onlyIfTested(false, one)),
      ...render(route).map((one) => onlyIfTested(true, one)),
    ];
  }
  const match = matchOf({ ...route, when: route.when.filter((condition) => !testedValueOf(condition)) });
  return [onlyIfTested(false, { name: '-', match, direct_response: { status: 503 } }), ...render(route)];
}
