// As in ingress-nginx, balancing, affinity and canaries belong to a Service port, whichever Ingress asks for them.
import type { Collection } from '../../incremental/collection.ts';
import type { Reader } from '../../incremental/reader.ts';
import type { References } from '../../references/references.ts';
import { type Resolution, resolveService, spellingsOfPort } from '../../references/services.ts';
import { affinityOptions } from '../features/affinity-options.ts';
import { balancingOptions } from '../features/balancing.ts';
import { given, type Values, valueIn } from '../options/values.ts';
import { type Aged, backendKey, byAge, type ParsedIngress } from '../parse/host-rule.ts';
import type { CanaryReach, WideCanary } from './canary-reach.ts';

/** An Ingress that names a Service port. It has `values` only if some of them concern the backend. */
export interface BackendUser extends Aged {
  isCanary: boolean;
  values?: Values;
}

/** What holds for a Service port on every route to it. */
export interface BackendFacts {
  resolution: Resolution;
  /** The annotations of the oldest Ingress that names it. */
  balancing?: Values;
  /** The annotations of the newest Ingress that asks for affinity. */
  affinity?: Values;
  canary?: WideCanary;
}

/** A suffix for a `backendKey`, which asks for the Service's cluster IP whatever the annotations say. */
export const VIA_CLUSTER_IP = ':cluster-ip';

const BACKEND_WIDE = [...Object.values(balancingOptions), affinityOptions.affinity];

export function* backendUsers({ info, hostRules }: ParsedIngress): Generator<[string, BackendUser]> {
  if (info.tooLarge) return;
  const { key, created, isCanary, values } = info;
  const hasOpinion = BACKEND_WIDE.some((option) => given<unknown>(values, option) !== undefined);
  const user = hasOpinion ? { key, created, isCanary, values } : { key, created, isCanary };
  for (const hostRule of hostRules) {
    for (const rule of hostRule.paths) yield [backendKey(info.namespace, rule.backend), user];
  }
  if (info.defaultBackend) yield [backendKey(info.namespace, info.defaultBackend), user];
}

export interface BackendLookups extends References {
  settings: Collection<Values>;
  users: Collection<readonly BackendUser[]>;
  wideCanaries: CanaryReach['wide'];
}

/** Whether an Ingress that is no canary names this Service port, by its number or by its name. */
export function servesOrdinaryRule(
  key: string,
  read: Reader,
  lookups: Pick<BackendLookups, 'services' | 'users'>,
): boolean {
  const [service = '', port = ''] = key.split(':');
  return spellingsOfPort(read.get(lookups.services, service), port).some((spelling) =>
    read.get(lookups.users, `${service}:${spelling}`)?.some(({ isCanary }) => !isCanary),
  );
}

export function backendFactsOf(key: string, read: Reader, lookups: BackendLookups): BackendFacts {
  const users = (read.get(lookups.users, key) ?? []).toSorted(byAge);
  const balancing = (users.find((user) => !user.isCanary) ?? users[0])?.values;
  const affinity = users.findLast(
    ({ values, isCanary }) => values && !isCanary && given(values, affinityOptions.affinity),
  )?.values;
  const canary = read.get(lookups.wideCanaries, key)?.canary;

  const { serviceUpstream } = balancingOptions;
  const viaClusterIp =
    key.endsWith(VIA_CLUSTER_IP) ||
    ((balancing && given(balancing, serviceUpstream)) ?? valueIn(read.require(lookups.settings), serviceUpstream));
  const [service = '', port = ''] = key.split(':');
  const query = { service, port, viaClusterIp };
  return { resolution: resolveService(read, lookups, query), balancing, affinity, canary };
}
