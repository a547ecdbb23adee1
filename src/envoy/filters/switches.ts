// A host turns off the filters that it has no use for. Each switch costs Envoy 600 bytes in every host, so filters that
// are seldom needed share one.
import { constant } from '../../protobuf/encode.ts';
import type { HttpFilter, Packed } from '../api/generated.ts';
import { pack } from '../api/pack.ts';
import type { Arrival, Filter, RenderedHost } from './filter.ts';

/**
 * Only ever for a whole host. Envoy decides which filters run from its first lookup, and that is made with the path as
 * sent, so on a route it would let `/public/../admin` past the guards of `/admin`.
 */
export const OFF: Packed = constant(pack('envoy.config.route.v3.FilterConfig', { disabled: true }));

const switchOf = ({ name, sharedSwitch }: Filter): string => sharedSwitch ?? name;

/** Envoy adds the members as filters of their own, under their own names. Several such wrappers may have one name. */
function wrapped(name: string, filters: readonly HttpFilter[]): HttpFilter {
  const type = 'envoy.extensions.filters.http.filter_chain.v3.FilterChainConfig';
  return { name, typed_config: pack(type, { default_filter_chain: { filters } }) };
}

/** Those of the filters that this connection manager has, with neighbours that share a switch under its name. */
export function switchable(filters: readonly Filter[], arrival: Arrival): HttpFilter[] {
  const runs: { sharedSwitch?: string; members: HttpFilter[] }[] = [];
  for (const { name, config, isOff, sharedSwitch } of filters) {
    const typed_config = config(arrival);
    if (!typed_config) continue;
    const member = { name, typed_config, ...(isOff && { disabled: true }) };
    const last = runs.at(-1);
    if (last && last.sharedSwitch === sharedSwitch) last.members.push(member);
    else runs.push({ sharedSwitch, members: [member] });
  }
  return runs.flatMap(({ sharedSwitch, members }) => (sharedSwitch ? wrapped(sharedSwitch, members) : members));
}

function isIdle({ name, idleUnlessTold, isIdleOn }: Filter, host: RenderedHost): boolean {
  if (idleUnlessTold) return host.routes.every((route) => !route.typed_per_filter_config?.[name]);
  return isIdleOn?.(host) === true;
}

/** What a host says to the filters: its settings, and which it turns off. */
export function hostConfigsOf(filters: readonly Filter[], host: RenderedHost): Record<string, Packed> {
  const configs: Record<string, Packed> = {};
  const unneeded = new Set(filters.map(switchOf));
  for (const filter of filters) {
    const config = filter.forHost?.(host);
    if (config) configs[filter.name] = config;
    if (config || !isIdle(filter, host)) unneeded.delete(switchOf(filter));
  }
  for (const name of unneeded) configs[name] = OFF;
  return configs;
}
