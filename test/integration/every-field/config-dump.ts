// Envoy's /config_dump and our drafts, in a form in which they can be compared.
import { readFileSync } from 'node:fs';
import { MESSAGE_TYPES } from '../../../src/xds/resource.ts';
import { LOOPBACK } from '../../rig/loopback.ts';
import { canonical } from './fields.ts';
import { BOOTSTRAP, type Typed } from './variants.ts';

/** The configuration that is in force. What is warming or was rejected is left out. */
export async function dumpOf(adminPort: number): Promise<Typed[]> {
  const response = await fetch(`http://${LOOPBACK}:${adminPort}/config_dump?include_eds`);
  const dump = Object.assign({}, ...(await response.json()).configs);
  const typed = (type: string, list = [], pick): Typed[] =>
    list.flatMap((entry) => pick(entry) ?? []).map(({ '@type': _, ...message }) => ({ type, message }));
  // Envoy adds a description of its build.
  const { user_agent_name, user_agent_build_version, extensions, ...node } = dump.bootstrap.node;
  return [
    { type: BOOTSTRAP, message: { ...dump.bootstrap, node } },
    ...typed(MESSAGE_TYPES.clusters, dump.dynamic_active_clusters, (entry) => entry.cluster),
    ...typed(MESSAGE_TYPES.endpoints, dump.dynamic_endpoint_configs, (entry) => entry.endpoint_config),
    ...typed(MESSAGE_TYPES.secrets, dump.dynamic_active_secrets, (entry) => entry.secret),
    ...typed(MESSAGE_TYPES.extensions, dump.ecds_filters, (entry) => entry.ecds_filter),
    ...typed(MESSAGE_TYPES.listeners, dump.dynamic_listeners, (entry) => entry.active_state?.listener),
    ...typed(MESSAGE_TYPES.scopes, dump.dynamic_scoped_route_configs, (entry) => entry.scoped_route_configs),
  ];
}

/** Envoy describes its pods afresh, with their health, their locality, a weight for each and its usual policy. */
function podsOf(assignment: Typed): object {
  const json = canonical(assignment, { ignoreUnknownFields: true });
  for (const { lbEndpoints = [] } of json.endpoints ?? []) {
    for (const endpoint of lbEndpoints) endpoint.loadBalancingWeight ??= 1;
  }
  json.policy ??= { overprovisioningFactor: 140 };
  return json;
}

/** Envoy hides keys, and shows a certificate's file by its contents. */
function asShown(key: string, value): unknown {
  if (key === 'private_key' || key === 'secret') return { inline_string: '[redacted]' };
  if (value.filename) return { inline_string: readFileSync(value.filename, 'utf8') };
  return value.inline_bytes ? { inline_string: atob(value.inline_bytes) } : value;
}

export function nameOf({ type, message }: Typed): string {
  const { name, cluster_name }: { name?: string; cluster_name?: string } = message;
  return `${type.split('.').at(-1)} ${name ?? cluster_name ?? ''}`;
}

export function comparable({ type, message }: Typed): object {
  const shown = { type, message: JSON.parse(JSON.stringify(message), asShown) };
  return type === MESSAGE_TYPES.endpoints ? podsOf(shown) : canonical(shown);
}
