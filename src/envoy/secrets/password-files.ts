import type { Collection } from '../../incremental/collection.ts';
import { feed } from '../../incremental/feed.ts';
import { loginsOf, type PasswordFile } from '../../model/access.ts';
import { keyInFleet } from '../../model/fleet.ts';
import type { Host } from '../../model/host.ts';
import type { Draft, Placed } from '../../xds/resource.ts';
import type { Cluster, Secret } from '../api/generated.ts';
import { pack } from '../api/pack.ts';
import { assignmentOf, UPSTREAM_OPTIONS } from '../clusters/cluster.ts';
import { luaFilter } from '../filters/lua.ts';
import { CODEC } from '../filters/upstream.ts';
import { INTERNAL } from '../internal-headers.ts';
import { passwordsName } from '../names.ts';
import type { Rendering } from '../rendering.ts';
import { injectorOf } from './injector.ts';

// A password file goes to Envoy as a secret, the one kind of resource that its admin page hides. Lua cannot read a
// secret, so each file also has a cluster that answers any request with it. A thread asks once for each version.

export function passwordFilesOf({ routes }: Host): PasswordFile[] {
  return [
    ...new Set(routes.flatMap(({ access }) => loginsOf(access)).flatMap(({ basic }) => basic?.passwordFile ?? [])),
  ];
}

function secretOf({ id, version, lines }: PasswordFile): Draft {
  // It travels in a header, which cannot hold line breaks.
  const inline_string = Buffer.from(`${version}\n${lines}`).toString('base64');
  const message: Secret = { name: passwordsName(id), generic_secret: { secret: { inline_string } } };
  return { message, version };
}

function clusterOf(name: string, sidecarPort: number): Draft {
  const http_filters = [
    injectorOf(name, INTERNAL.passwords),
    { name: 'answer', typed_config: luaFilter('password-file') },
    CODEC,
  ];
  const options = pack(UPSTREAM_OPTIONS, { explicit_http_config: { http_protocol_options: {} }, http_filters });
  const message: Cluster = {
    name,
    type: 'STATIC',
    load_assignment: assignmentOf(name, [{ address: '127.0.0.1', port: sidecarPort }]),
    typed_extension_protocol_options: { [UPSTREAM_OPTIONS]: options },
  };
  return { message, resolves: true };
}

export function renderPasswordFiles<T>({ graph, model, options, place }: Rendering<T>): Collection<Placed<T>[]> {
  const uses = graph.group(
    'passwordFileUses',
    feed(model.hosts, (host) =>
      passwordFilesOf(host).map((file) => [keyInFleet(host.fleet, file.id), { fleet: host.fleet, file }] as const),
    ),
  );
  const files = graph.derive('usedPasswordFiles', uses, ([first]) => first);
  return graph.derive('passwordResources', files, ({ fleet, file }) => {
    const name = passwordsName(file.id);
    return [
      place([fleet], 'secrets', name, secretOf(file)),
      place([fleet], 'clusters', name, clusterOf(name, options.sidecarPort)),
    ];
  });
}
