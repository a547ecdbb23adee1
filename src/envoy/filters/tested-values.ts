import type { Route } from '../../model/route.ts';
import { holdsPath, type Text, type Variable } from '../../model/text.ts';
import { Formats } from '../formats.ts';
import type { Route as EnvoyRoute } from '../generated/api.ts';
import { luaScriptWith, luaSettings } from '../lua.ts';
import { INTERNAL_PREFIX } from '../names.ts';
import { pack } from '../pack.ts';
import { matchOf, testedValueOf } from '../route-match.ts';
import type { Filter } from './filter.ts';

const SCRIPT = 'tested-values';

function partsOf(subject: Variable): Text {
  if (subject.fact === 'addressDigits') return partsOf(subject.of);
  return subject.fact === 'joinedValue' ? subject.parts : [subject];
}

/** The policy script of a connection that lacks this filter would not clear the headers either. */
function needsCurrentScripts({ when, clearedPrefixes }: Route): boolean {
  return clearedPrefixes !== undefined || when.some(testedValueOf);
}

/** Routes match on headers, so this puts into headers what else a host's conditions test. Other hosts run no Lua. */
export const testedValues: Filter = {
  name: SCRIPT,
  idleUnlessTold: true,
  config: () =>
    pack('envoy.extensions.filters.http.lua.v3.Lua', {
      source_codes: { [SCRIPT]: luaScriptWith(SCRIPT, 'policy', 'text') },
      ...luaSettings(SCRIPT),
    }),
  forHost({ host, literalHost }) {
    if (!host.routes.some(needsCurrentScripts)) return undefined;
    const tested = host.routes.flatMap(({ when }) => when.flatMap((condition) => testedValueOf(condition) ?? []));
    const formats = new Formats(literalHost);
    const values = [...new Map(tested.map(({ header, subject }) => [header, subject]))].map(([header, subject]) => ({
      header,
      text: formats.forLua(partsOf(subject)),
      holdsPath: holdsPath(subject),
      isAddress: subject.fact === 'addressDigits',
    }));
    return pack('envoy.extensions.filters.http.lua.v3.LuaPerRoute', { name: SCRIPT, filter_context: { values } });
  },
};

/**
 * Goes before a route that relies on the filter. It refuses the requests for which the filter has not run, as
 * on a connection that is older than the filter.
 */
export function refusingUntested(route: Route): EnvoyRoute[] {
  if (!needsCurrentScripts(route)) return [];
  const match = matchOf({ ...route, when: route.when.filter((condition) => !testedValueOf(condition)) });
  const headers = [...(match.headers ?? []), { name: `${INTERNAL_PREFIX}tested`, present_match: false }];
  return [{ name: '-', match: { ...match, headers }, direct_response: { status: 503 } }];
}
