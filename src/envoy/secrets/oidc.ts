import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import { keyInFleet } from '../../model/fleet.ts';
import type { Host } from '../../model/host.ts';
import type { Draft, Placed } from '../../xds/resource.ts';
import type { Cluster, Secret } from '../api/generated.ts';
import { pack } from '../api/pack.ts';
import { UPSTREAM_OPTIONS } from '../clusters/cluster.ts';
import { CODEC } from '../filters/upstream.ts';
import { oidcHolderName, oidcSecretNames } from '../names.ts';
import type { Rendering } from '../rendering.ts';
import { injectorOf } from './injector.ts';

export function oidcPoliciesOf({ routes }: Host): string[] {
  return [...new Set(routes.flatMap(({ access }) => access?.oidc?.policy ?? []))];
}

function usesOf(host: Host): [string, { fleet: string; policy: string }][] {
  const { fleet } = host;
  return oidcPoliciesOf(host).map((policy) => [keyInFleet(fleet, policy), { fleet, policy }]);
}

/**
 * A route serves before the secrets that it asks for have come, and answers 503 meanwhile. But hosts are sent after their
 * clusters are ready, so this one, which has no address and gets no request, asks for the secrets first.
 */
function holderOf(policy: string): Draft {
  const injectors = Object.values(oidcSecretNames(policy)).map((secret) => injectorOf(secret));
  const http_filters = [...injectors, CODEC];
  const options = pack(UPSTREAM_OPTIONS, { explicit_http_config: { http_protocol_options: {} }, http_filters });
  const message: Cluster = {
    name: oidcHolderName(policy),
    type: 'STATIC',
    typed_extension_protocol_options: { [UPSTREAM_OPTIONS]: options },
  };
  return { message, resolves: true };
}

/** They come apart from the routes, so a new client secret changes no host. */
export function renderOidcSecrets<T>({ graph, model, place }: Rendering<T>): Collection<Placed<T>[]> {
  const uses = graph.group('oidcUses', feed(model.hosts, usesOf));
  return graph.derive('oidcSecretResources', uses, ([use], read) => {
    const secrets = use && read.get(model.oidcSecrets, use.policy);
    if (!use || !secrets) return undefined;
    const { fleet, policy } = use;
    const placed = (['clientSecret', 'cookieKey'] as const).map((part) => {
      const name = oidcSecretNames(policy)[part];
      const message: Secret = { name, generic_secret: { secret: { inline_string: secrets[part] } } };
      return place([fleet], 'secrets', name, { message, version: secrets.version });
    });
    return [...placed, place([fleet], 'clusters', oidcHolderName(policy), holderOf(policy))];
  });
}
