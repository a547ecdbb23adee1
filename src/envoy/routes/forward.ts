import type { Forward, Rewrite, Share } from '../../model/route.ts';
import type { Text } from '../../model/text.ts';
import { variablesOf } from '../../model/text.ts';
import { equal } from '../../support/equal.ts';
import { unlessEmpty } from '../../support/unless-empty.ts';
import { runtimeFraction } from '../api/fractions.ts';
import type { HeaderMutation, HeaderValueOption, RouteAction, RuntimeFractionalPercent } from '../api/generated.ts';
import { overwrite, settingHeader } from '../api/headers.ts';
import { wholeMatch } from '../api/matchers.ts';
import { INTERNAL } from '../internal-headers.ts';
import { METADATA } from '../names.ts';
import type { RouteRendering } from './route-rendering.ts';

/** It is set only for a path that was normalised, and Envoy leaves the path alone while it is not. */
const PATH_AS_SENT: RouteAction = { path_rewrite: `%DYNAMIC_METADATA(${METADATA}:raw)%` };

const HASH_FROM_LUA = [{ filter_state: { key: 'portico.hash' } }];

/** The quick way, for a path made of nothing but the groups of one regex. */
function regexRewrite({ path, dropQuery }: Rewrite): RouteAction['regex_rewrite'] {
  const variables = variablesOf(path);
  const [first] = variables;
  if (dropQuery || first?.fact !== 'capture' || first.of.fact !== 'path') return undefined;
  if (!variables.every((other) => equal({ ...other, group: first.group }, first))) return undefined;
  const substitution = path.map((part) =>
    typeof part === 'string' ? part.replaceAll('\\', '\\\\') : `\\${(part as typeof first).group}`,
  );
  return { pattern: { regex: `^(?:${wholeMatch(first.pattern)})$` }, substitution: substitution.join('') };
}

function pathOf(context: RouteRendering, { rewrite }: Forward): RouteAction {
  if (!rewrite) return PATH_AS_SENT;
  const regex_rewrite = regexRewrite(rewrite);
  if (regex_rewrite) return { regex_rewrite };
  return { path_rewrite: context.formats.format(rewrite.path, { ...context.edited, inUri: true }) };
}

/** Tells Lua which side answered, for the affinity cookie. */
function sideHeaders({ affinityTag }: Share): HeaderValueOption[] | undefined {
  if (affinityTag === undefined) return undefined;
  return [overwrite(INTERNAL.side, affinityTag), overwrite(INTERNAL.pod, '%UPSTREAM_HOST%')];
}

function clustersOf({ shares }: Forward): RouteAction {
  const [first] = shares;
  if (first && shares.length === 1 && first.affinityTag === undefined) return { cluster: first.backend.id };
  const clusters = shares.map((share) => ({
    name: share.backend.id,
    weight: share.weight,
    response_headers_to_add: sideHeaders(share),
  }));
  return { weighted_clusters: { clusters } };
}

/** Without it, a mirror that never answers would hold each copy for ever. */
const MIRROR_TIMEOUT = settingHeader('x-envoy-upstream-rq-timeout-ms', '60000');

/** Another denominator than a route's `chance` has, so that the two hardly depend on each other. */
function mirroredFraction(fraction: number): RuntimeFractionalPercent {
  return runtimeFraction(fraction, fraction < 0.01 ? 'MILLION' : 'TEN_THOUSAND');
}

/** A copy without its body is sent by Lua instead. */
function mirrorsOf({ formats }: RouteRendering, { mirrors = [] }: Forward): RouteAction['request_mirror_policies'] {
  const pathEdit = (uri: Text): HeaderMutation =>
    settingHeader(INTERNAL.mirrorUri, formats.format(uri, { hasChanged: () => true, inUri: true }) || '/');
  const policies = mirrors
    .filter(({ withBody }) => withBody)
    .map(({ backend, authority, uri, fraction }) => ({
      cluster: backend.id,
      ...(authority === undefined ? { disable_shadow_host_suffix_append: true } : { host_rewrite_literal: authority }),
      request_headers_mutations: [...(uri ? [pathEdit(uri)] : []), MIRROR_TIMEOUT],
      runtime_fraction: fraction === undefined ? undefined : mirroredFraction(fraction),
    }));
  return unlessEmpty(policies);
}

/** All of the action but its timeouts and retries. */
export function forwardAction(context: RouteRendering, forward: Forward): RouteAction {
  const { authority, hash, affinity } = forward;
  return {
    ...clustersOf(forward),
    ...pathOf(context, forward),
    host_rewrite: authority && context.formats.format(authority, context.answered),
    hash_policy: hash || affinity?.mode === 'hash' ? HASH_FROM_LUA : undefined,
    request_mirror_policies: mirrorsOf(context, forward),
  };
}
