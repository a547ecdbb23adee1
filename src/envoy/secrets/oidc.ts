import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import { keyInFleet } from '../../model/fleet.ts';
import type { Host } from '../../model/host.ts';
import type { Placed } from '../../xds/resource.ts';
import type { Secret } from '../api/generated.ts';
import { oidcSecretNames } from '../names.ts';
import type { Rendering } from '../rendering.ts';

function usesOf({ fleet, routes }: Host): [string, { fleet: string; policy: string }][] {
  const policies = new Set(routes.flatMap(({ access }) => access?.oidc?.policy ?? []));
  return [...policies].map((policy) => [keyInFleet(fleet, policy), { fleet, policy }]);
}

/** They come apart from the routes, so a new client secret changes no host. */
export function renderOidcSecrets<T>({ graph, model, place }: Rendering<T>): Collection<Placed<T>[]> {
  const uses = graph.group('oidcUses', feed(model.hosts, usesOf));
  return graph.derive('oidcSecretResources', uses, ([use], read) => {
    const secrets = use && read.get(model.oidcSecrets, use.policy);
    if (!use || !secrets) return undefined;
    return (['clientSecret', 'cookieKey'] as const).map((part) => {
      const name = oidcSecretNames(use.policy)[part];
      const message: Secret = { name, generic_secret: { secret: { inline_string: secrets[part] } } };
      return place([use.fleet], 'secrets', name, { message, version: secrets.version });
    });
  });
}
