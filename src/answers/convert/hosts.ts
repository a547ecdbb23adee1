// The Ingresses' hosts, and which of them a conversion is about.

import { byAge, type HostClaim, type IngressInfo } from '../../ingress/parse/host-rule.ts';
import { CATCH_ALL } from '../../model/host.ts';
import type { Objects } from '../../objects/objects.ts';
import { UserError } from '../../support/errors.ts';
import { likelySpelling } from '../../support/spelling.ts';
import type { Translation } from '../../translation/build-model.ts';
import { inTextOrder } from '../equivalence/spelling.ts';
import { hostsOfMainFleet } from '../explain/matching.ts';
import { spellAnyHost } from '../gateways/ports.ts';
import { isFromServiceList } from '../survey/claims.ts';
import type { ControllerTranslation } from '../survey/survey.ts';
import { someOf } from '../terminal.ts';
import type { SourceHost } from './rules/draft.ts';

function claimantsOf(claim: HostClaim): string[] {
  if (claim.kind === 'always') return [];
  return [claim.kind === 'rules' ? claim.ingress.key : claim.claimant];
}

/** In the order of their names. Those of a `services.json` have no Ingress to replace. */
export function sourceHostsOf({
  translation: { model, claims, served },
  objects,
}: ControllerTranslation): SourceHost[] {
  const isWritten = (key: string): boolean => {
    const ingress = objects.ingresses.get(key);
    return ingress !== undefined && !isFromServiceList(ingress);
  };
  const hosts = hostsOfMainFleet(model).sort((left, right) => inTextOrder(left.name, right.name));
  return hosts.flatMap((host): SourceHost[] => {
    const owners = host.routes.flatMap(({ origin }) => (origin?.object.kind === 'Ingress' ? origin.object.key : []));
    const keys = new Set([...(claims.get(host.name) ?? []).flatMap(claimantsOf), ...owners].filter(isWritten));
    const infos = [...keys].flatMap((key): IngressInfo | [] => served.get(key)?.info ?? []).sort(byAge);
    const [first, ...others] = infos;
    const isOfRoutes = host.routes.some(({ origin }) => origin?.object.kind.endsWith('Route'));
    return first && !isOfRoutes && infos.some(({ isCanary }) => !isCanary)
      ? [{ host, ingresses: [first, ...others] }]
      : [];
  });
}

export interface HostChoice {
  host?: string[];
  namespace?: string;
}

/** An alias or a www redirect ends with its host, so the two move together. */
function withDependents(chosen: Set<string>, all: readonly SourceHost[], { claims }: Translation): void {
  const ties = all.flatMap(({ host: { name } }) => {
    const own = claims.get(name) ?? [];
    if (own.some(({ kind }) => kind === 'rules')) return [];
    return [[name, ...own.flatMap((claim) => ('hosts' in claim ? claim.hosts : []))]];
  });
  for (let before = 0; before < chosen.size; ) {
    before = chosen.size;
    for (const name of ties.filter((names) => names.some((one) => chosen.has(one))).flat()) chosen.add(name);
  }
}

/** A host moves whole, so with `namespace` it brings the rules that other namespaces have for it. */
export function chooseHosts(all: readonly SourceHost[], choice: HostChoice, translation: Translation): SourceHost[] {
  const { namespace } = choice;
  const names = choice.host && new Set(choice.host.map((name) => name.toLowerCase()));
  const inScope = all.filter(({ ingresses }) => !namespace || ingresses.some((one) => one.namespace === namespace));
  const known = new Set(inScope.map(({ host }) => spellAnyHost(host.name)));
  const where = namespace ? ` in the namespace ${namespace}` : '';
  for (const name of names ?? []) {
    if (known.has(name)) continue;
    const meant = likelySpelling(name, known);
    throw new UserError(
      `No Ingress${where} has the host ${name}. ${meant ? `Did you mean ${meant}?` : 'portico list shows the hosts.'}`,
    );
  }
  if (namespace && inScope.length === 0)
    throw new UserError(`No Ingress${where} has a host. portico list shows the hosts.`);
  const chosen = new Set(inScope.map(({ host }) => host.name).filter((name) => names?.has(spellAnyHost(name)) ?? true));
  withDependents(chosen, all, translation);
  return all.filter(({ host }) => chosen.has(host.name));
}

/** Takes the hosts' rules out of their Ingresses, as their owners will. Returns the Ingresses that keep other hosts. */
export function releaseHosts({ ingresses }: Objects, hosts: readonly SourceHost[]): string[] {
  const names = new Set(hosts.map(({ host }) => host.name));
  const kept: string[] = [];
  for (const key of new Set(hosts.flatMap((source) => source.ingresses.map((info) => info.key)))) {
    const ingress = ingresses.get(key);
    const rules = ingress?.rules.filter(({ host }) => !names.has(host || CATCH_ALL)) ?? [];
    ingresses.set(key, ingress && rules.length > 0 ? { ...ingress, rules } : undefined);
    if (rules.length > 0) kept.push(key);
  }
  return kept;
}

/** Names the Ingresses that the choice takes in, and that nothing is written for. */
export function passedOverNotes(
  { objects, translation, controller }: ControllerTranslation,
  all: readonly SourceHost[],
  choice: HostChoice,
): string[] {
  if (choice.host) return [];
  const used = new Set(all.flatMap(({ ingresses }) => ingresses.map(({ key }) => key)));
  const passedOver = [...objects.ingresses.entries()]
    .filter(([key, ingress]) => !used.has(key) && !isFromServiceList(ingress))
    .filter(([, { namespace }]) => namespace === (choice.namespace ?? namespace))
    .map(([key]) => key)
    .sort();
  const foreign = passedOver.filter((key) => !translation.served.get(key));
  const idle = passedOver.filter((key) => translation.served.get(key));
  const ownClass = controller.options.classes.ingressClass;
  const fix = 'Give --ingress-class and a --gateway of its own, or --watch-ingress-without-class.';
  return [
    ...(foreign.length > 0 ? [`Not converted, since its class is not ${ownClass}: ${someOf(foreign)}. ${fix}`] : []),
    ...(idle.length > 0 ? [`Not converted, since it serves no host: ${someOf(idle)}. portico check says why.`] : []),
  ];
}
