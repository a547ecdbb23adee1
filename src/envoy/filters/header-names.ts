import type { HttpSettings } from '../../model/http-settings.ts';
import type { HeaderTolerance } from '../../model/route.ts';
import { composite, compositeForRoute, mutatingRequest } from '../api/filters.ts';
import type { XdsMatcher } from '../api/generated.ts';
import { execute } from '../api/matchers.ts';
import type { Filter } from './filter.ts';

// Envoy drops odd headers, and limits their size, before it knows the route. So the connection managers accept what
// any route does, and this filter then drops the odd names on all the others.

/** What the routes tolerate between them. */
export function widest(tolerances: readonly HeaderTolerance[]): HeaderTolerance {
  const names = (['any', 'underscores'] as const).find((kind) => tolerances.some(({ names }) => names === kind));
  return { names, maxKb: tolerances.reduce((most, { maxKb = 0 }) => Math.max(most, maxKb), 0) };
}

/** The settings as Envoy must have them before the route is known. */
export function widened(http: HttpSettings, { names, maxKb = 0 }: HeaderTolerance): HttpSettings {
  return {
    ...http,
    allowUnderscores: http.allowUnderscores || names !== undefined,
    allowDots: http.allowDots || names === 'any',
    maxRequestHeaderKb: Math.max(http.maxRequestHeaderKb, maxKb),
  };
}

/** The characters that the fleet does not allow in a name, but some route does. */
export function charactersToDrop(http: HttpSettings, tolerance: HeaderTolerance): string {
  const wide = widened(http, tolerance);
  return (wide.allowUnderscores === http.allowUnderscores ? '' : '_') + (wide.allowDots === http.allowDots ? '' : '.');
}

function dropping(characters: string): XdsMatcher {
  if (characters === '') return {};
  const key_matcher = { safe_regex: { regex: `.*[${characters}].*` } };
  const mutation = mutatingRequest([{ remove_on_match: { key_matcher } }]);
  return { on_no_match: execute('drop', mutation) };
}

export const headerNames: Filter = {
  name: 'header-names',
  config: ({ droppedInNames }) => (droppedInNames ? composite(dropping(droppedInNames)) : undefined),
  forRoute({ route: { tolerates } }) {
    if (!tolerates?.names) return undefined;
    return compositeForRoute(dropping(tolerates.names === 'any' ? '' : '.'));
  },
};
