import { loginsOf } from '../../model/access.ts';
import { ANY_DEPTH, CATCH_ALL, type Host, isExactName, nameInTable, spellHostName } from '../../model/host.ts';
import { checksIdentity } from '../../model/identity.ts';
import { backendsOf, type Route as ModelRoute } from '../../model/route.ts';
import type { Draft } from '../../xds/resource.ts';
import { aliasOf } from '../../xds/scope-aliases.ts';
import type { Route, ScopedRouteConfiguration, VirtualHost } from '../api/generated.ts';
import { RETRY_BUFFER_BYTES } from '../buffers.ts';
import { ERROR_PAGES_HOST, ERROR_PAGES_SCOPE } from '../filters/error-pages.ts';
import type { RenderedHost } from '../filters/filter.ts';
import { configsForErrorPages, configsForHost, configsForRestarts } from '../filters/order.ts';
import { TRUST_CHECK, trustMetadataOf } from '../filters/proxy-trust.ts';
import { namedLocationsOf, RESTART_HOST, RESTART_SCOPE } from '../filters/restart.ts';
import { FOR_ROUTING, INTERNAL } from '../internal-headers.ts';
import { METADATA, oidcHolderName, passwordsName, SIDECAR_CLUSTER } from '../names.ts';
import { oidcPoliciesOf } from '../secrets/oidc.ts';
import { passwordFilesOf } from '../secrets/password-files.ts';
import { needsScopeStep } from './match.ts';
import { routesOf } from './route.ts';
import type { RouteSettings } from './route-rendering.ts';

const NOT_FOR_BACKENDS = [...Object.values(FOR_ROUTING), 'x-envoy-external-address'];
const ENVOYS_BODY_LIMIT = 4096;

const EVERY_HOST: VirtualHost = {
  domains: ['*'],
  request_body_buffer_limit: RETRY_BUFFER_BYTES,
  include_is_timeout_retry_header: true,
};

function bodyLimit(routes: readonly Route[]): number | undefined {
  let limit: number | undefined;
  for (const { direct_response } of routes) {
    const bytes = Buffer.byteLength(direct_response?.body?.inline_string ?? '');
    if (bytes > (limit ?? ENVOYS_BODY_LIMIT)) limit = bytes;
  }
  return limit;
}

export function scopeMessage(name: string, hosts: readonly VirtualHost[]): ScopedRouteConfiguration {
  return {
    name: aliasOf(name) ?? name,
    key: { fragments: [{ string_key: name }] },
    route_configuration: {
      validate_clusters: false,
      request_headers_to_remove: NOT_FOR_BACKENDS,
      max_direct_response_body_size_bytes: bodyLimit(hosts.flatMap(({ routes = [] }) => routes)),
      vhost_header: hosts.length > 1 ? INTERNAL.host : undefined,
      virtual_hosts: hosts,
    },
  };
}

/** A scope's key has no wildcards. So those of any depth are virtual hosts in the scope of their table's catch-all. */
export function scopeNameOf({ table, name }: Host): string {
  return nameInTable(table, name.startsWith(ANY_DEPTH) ? CATCH_ALL : name);
}

const literalHostOf = (name: string): string | undefined => (isExactName(name) ? name : undefined);

export function envoyRoutesOf({ name, routes }: Host, settings: RouteSettings): Route[] {
  if (settings.lacksScopeSteps && routes.some(({ when }) => when.some(needsScopeStep))) {
    throw new Error(`A route of ${name} has a condition that its fleet cannot test`);
  }
  const options = { ...settings, hostName: spellHostName(name), literalHost: literalHostOf(name) };
  return routes.flatMap((route) => routesOf(route, options));
}

/** How long a request may be held before it needs its backend: for its body, or for an auth service's three attempts. */
function longestWait(routes: readonly ModelRoute[]): number | undefined {
  if (routes.some(({ bufferBody }) => bufferBody)) return 3600;
  const mayHold = ({ action, streamsBody, access }: ModelRoute): boolean =>
    (action.kind === 'forward' && !streamsBody) ||
    checksIdentity(access) ||
    loginsOf(access).some(({ external }) => external);
  return routes.some(mayHold) ? 240 : undefined;
}

export function metadataOf(host: Host): VirtualHost['metadata'] {
  const filter_metadata = { [TRUST_CHECK]: trustMetadataOf(host), [METADATA]: namedLocationsOf(host) };
  return Object.values(filter_metadata).some(Boolean) ? { filter_metadata } : undefined;
}

function virtualHostOf({ host, routes, clientCa }: ScopedHost): VirtualHost {
  const { name } = host;
  return {
    name: spellHostName(name),
    ...EVERY_HOST,
    ...(name.startsWith(ANY_DEPTH) && { domains: [spellHostName(name)] }),
    routes,
    typed_per_filter_config: configsForHost({ host, clientCa, literalHost: literalHostOf(name), routes }),
    metadata: metadataOf(host),
  };
}

export type ScopedHost = Omit<RenderedHost, 'literalHost'>;

/** One host's part of a scope. */
export interface ScopePart extends Pick<Draft, 'holdsSeconds'> {
  virtualHost: VirtualHost;
  clusters: string[];
}

export function partOf(scoped: ScopedHost): ScopePart {
  const { host } = scoped;
  const clusters = new Set(host.routes.flatMap(backendsOf).map(({ id }) => id));
  for (const { id } of passwordFilesOf(host)) clusters.add(SIDECAR_CLUSTER).add(passwordsName(id));
  for (const policy of oidcPoliciesOf(host)) clusters.add(oidcHolderName(policy));
  return { virtualHost: virtualHostOf(scoped), clusters: [...clusters], holdsSeconds: longestWait(host.routes) };
}

/** A host's routes are a resource of their own, so that a change costs Envoy no more than that host. */
export function scopeOf(host: Host, parts: readonly ScopePart[]): Draft {
  return {
    message: scopeMessage(
      scopeNameOf(host),
      parts.map(({ virtualHost }) => virtualHost),
    ),
    clusters: [...new Set(parts.flatMap(({ clusters }) => clusters))],
    holdsSeconds: parts.reduce((most, { holdsSeconds = 0 }) => Math.max(most, holdsSeconds), 0) || undefined,
  };
}

/** For the requests that Envoy starts again, by name. */
export function ownScopes(): [string, Draft][] {
  const hosts: [string, VirtualHost][] = [
    [ERROR_PAGES_SCOPE, { ...ERROR_PAGES_HOST, typed_per_filter_config: configsForErrorPages() }],
    [RESTART_SCOPE, { ...RESTART_HOST, typed_per_filter_config: configsForRestarts() }],
  ];
  return hosts.map(([name, host]) => [name, { message: scopeMessage(name, [{ name, ...EVERY_HOST, ...host }]) }]);
}
