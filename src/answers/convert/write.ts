// From the Ingresses' model to Gateway API's objects.

import { ONLY } from '../../incremental/reader.ts';
import type { Values } from '../../ingress/options/values.ts';
import { CATCH_ALL } from '../../model/host.ts';
import { wildcardOver } from '../../model/match.ts';
import { ownerKey } from '../../model/owner.ts';
import type { Problem } from '../../model/problem.ts';
import { backendsOf } from '../../model/route.ts';
import { GATEWAY_SCHEMAS } from '../../objects/gateway-api/schemas.ts';
import { type FieldFault, validate } from '../../objects/schemas/validate.ts';
import { placeOf } from '../../references/targets.ts';
import { routesIn } from '../gateways/objects.ts';
import type { ControllerTranslation } from '../survey/survey.ts';
import { backendTlsPoliciesFor } from './objects/backend-tls-policies.ts';
import { certificateUsesOf } from './objects/certificates.ts';
import { ListenerPlan, type TargetGateway } from './objects/listeners.ts';
import { type Converted, inApplyOrder } from './objects/manifests.ts';
import { KeyRegister } from './objects/names.ts';
import { objectsOfHost, type RouteWriting } from './objects/routes.ts';
import { obstaclesOf, PASSED_THROUGH, problemsByObject } from './obstacles.ts';
import { defaultsPolicyOf } from './rules/defaults.ts';
import type { SourceHost } from './rules/draft.ts';
import { closedHostRules, rulesOfHost } from './rules/host-rules.ts';
import type { HostDraft } from './rules/path-rules.ts';

export interface WrittenHost extends SourceHost {
  /** None if the host must stay with its Ingress. */
  objects: Converted[];
  obstacles: string[];
  /** Those of its Ingresses. */
  problems: Problem[];
  /** The fields of a RoutePolicy that it goes without. */
  lost: string[];
}

export interface WritingOrder {
  all: readonly SourceHost[];
  chosen: readonly SourceHost[];
  gateway: TargetGateway;
  isStandardOnly: boolean;
}

/** The first reason why the API server would refuse one of the routes. */
function refusalOf(objects: readonly Converted[]): string | undefined {
  const faults: FieldFault[] = [];
  for (const object of objects)
    if (object.kind === 'HTTPRoute') validate(GATEWAY_SCHEMAS.HTTPRoute, object, [], faults);
  return faults[0]?.message;
}

function draftObjects(writing: RouteWriting, draft: HostDraft, mustTakeAll: boolean): Converted[] {
  const { source, obstacles } = draft;
  const [http, https] = [rulesOfHost(draft, 'http', mustTakeAll), rulesOfHost(draft, 'https', mustTakeAll)];
  const objects = objectsOfHost(writing, source, { http, https });
  const refusal = refusalOf(objects);
  if (refusal === undefined) return objects;
  obstacles.add(`All its paths are left answering an error, since no HTTPRoute may have this: ${refusal}`);
  const closed = objectsOfHost(writing, source, { http: closedHostRules(draft), https: closedHostRules(draft) });
  return refusalOf(closed) === undefined ? closed : [];
}

/** The hostnames whose routes take what a narrower name's rules leave, now or once they are converted. */
function widerNamesIn({ objects }: ControllerTranslation, all: readonly SourceHost[]): Set<string> {
  const ofRoutes = routesIn(objects).flatMap(({ spec }) => (spec.hostnames?.length ? spec.hostnames : CATCH_ALL));
  return new Set([...all.map(({ host }) => host.name), ...ofRoutes]);
}

export function writeObjects(
  side: ControllerTranslation,
  order: WritingOrder,
): { hosts: WrittenHost[]; objects: Converted[] } {
  const { translation, objects, controller } = side;
  const { all, chosen, gateway, isStandardOnly } = order;
  const settings = translation.settings.get(ONLY) as Values;
  const handshakeOf = (name: string) => translation.handshakes.get(name);
  const tlsPolicies = backendTlsPoliciesFor(all, objects);
  const writing: RouteWriting = {
    objects,
    settings,
    controller: controller.options,
    isStandardOnly,
    withTlsPolicy: new Set(tlsPolicies.keys()),
    listeners: new ListenerPlan(gateway, certificateUsesOf(all, handshakeOf, objects), objects),
    defaults: defaultsPolicyOf(settings),
    keys: new KeyRegister(objects, gateway.key),
  };
  const [names, byObject] = [widerNamesIn(side, all), problemsByObject(side)];

  const hosts = chosen.map((source): WrittenHost => {
    const { name, routes } = source.host;
    const problems = source.ingresses.flatMap(({ values }) => byObject.get(ownerKey(values.owner)) ?? []);
    if (handshakeOf(name)?.kind === 'passthrough')
      return { ...source, problems, objects: [], obstacles: [PASSED_THROUGH], lost: [] };
    const obstacles = new Set(obstaclesOf(source, problems, side));
    const draft: HostDraft = {
      source: { ...writing, ...source },
      obstacles,
      lost: new Set(isStandardOnly && name.startsWith('*') ? ['wildcardDepth'] : []),
    };
    const mustTakeAll = [wildcardOver(name), CATCH_ALL].some((wider) => wider && wider !== name && names.has(wider));
    const ofServices = routes.flatMap(backendsOf).flatMap((backend) => tlsPolicies.get(placeOf(backend)) ?? []);
    const own = [...draftObjects(writing, draft, mustTakeAll), ...ofServices];
    return { ...source, problems, objects: own, obstacles: [...obstacles], lost: [...draft.lost].sort() };
  });
  const ofHosts = hosts.flatMap((host) => host.objects);
  return {
    hosts,
    objects: ofHosts.length > 0 ? inApplyOrder([...writing.listeners.changedObjects(), ...ofHosts]) : [],
  };
}
