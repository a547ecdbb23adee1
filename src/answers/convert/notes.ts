// What the user must know before a move, besides each host's verdict.

import { clientCertificateOptions } from '../../ingress/features/client-certificates.ts';
import { snippetOptions } from '../../ingress/features/snippets.ts';
import { given } from '../../ingress/options/values.ts';
import type { IngressInfo } from '../../ingress/parse/host-rule.ts';
import type { Problem } from '../../model/problem.ts';
import { ALL_KINDS } from '../../objects/kinds.ts';
import { inputOf, type Objects } from '../../objects/objects.ts';
import { equal } from '../../support/equal.ts';
import { spellAnyHost } from '../gateways/ports.ts';
import type { Inventory } from '../survey/inventory.ts';
import { type ControllerTranslation, type InstalledController, settingsNote } from '../survey/survey.ts';
import { someOf } from '../terminal.ts';
import type { TargetGateway } from './objects/listeners.ts';
import { type Converted, keyOfConverted } from './objects/manifests.ts';
import type { SourceHost } from './rules/draft.ts';

const noteOn = (names: readonly string[], say: (some: string) => string): string[] =>
  names.length > 0 ? [say(someOf([...new Set(names)]))] : [];

export function unknownSettingsNote(side: ControllerTranslation): string[] {
  return settingsNote(side).map(
    (note) => `${note} Its address lists and auth do not apply to routes unless they are converted.`,
  );
}

function specIn(objects: Objects, object: Converted): unknown {
  const kind = ALL_KINDS.find((known) => known.kind === object.kind);
  const held = kind && inputOf(objects, kind).get(keyOfConverted(object));
  return (held as { spec: unknown } | undefined)?.spec;
}

export function replacedNotes(objects: readonly Converted[], before: Objects, after: Objects): string[] {
  const replaced = objects.filter(
    (object) => specIn(before, object) && !equal(specIn(before, object), specIn(after, object)),
  );
  const gateways = replaced.filter(({ kind }) => kind === 'Gateway').map(keyOfConverted);
  const all = replaced.map((object) => `${object.kind} ${keyOfConverted(object)}`);
  return [
    ...noteOn(all, (some) => `The output changes what exists already: ${some}. Review it with kubectl diff.`),
    ...noteOn(
      gateways,
      (key) => `The Gateway ${key} is printed without its labels and annotations. Copy them in before you apply it.`,
    ),
  ];
}

export function keptIngressesNote(keys: readonly string[]): string[] {
  return noteOn(
    keys.toSorted(),
    (some) => `The Ingress ${some} has other hosts too. Remove only these hosts' rules from it.`,
  );
}

/** Whether these hold for the whole host, and end with the one Ingress that has them. */
function differInHostGuards(ingresses: readonly IngressInfo[]): boolean {
  return [clientCertificateOptions.secret, snippetOptions.server].some((option) => {
    const having = ingresses.filter(({ values }) => given<unknown>(values, option) !== undefined);
    return having.length > 0 && having.length < ingresses.length;
  });
}

/** Between two deletions, the paths of the one fall to the other, past their own guards. */
export function severalIngressesNotes(hosts: readonly SourceHost[]): string[] {
  const shared = hosts
    .map(({ host, ingresses }) => ({
      name: spellAnyHost(host.name),
      mains: ingresses.filter(({ isCanary }) => !isCanary),
    }))
    .filter(({ mains }) => mains.length > 1);
  const all = shared.map(({ name }) => name);
  const uneven = shared.filter(({ mains }) => differInHostGuards(mains)).map(({ name }) => name);
  return [
    ...noteOn(
      uneven,
      (some) =>
        `Only some Ingresses of ${some} have its auth-tls-* or server-snippet. Copy those to the others before you delete any.`,
    ),
    ...noteOn(
      all,
      (some) => `Several Ingresses share ${some}. Delete the one with the widest path first; see docs/converting.md.`,
    ),
  ];
}

/** `problems` are those of the converted Ingresses. */
export function problemNotes(problems: readonly Problem[]): string[] {
  const having = (reason: Problem['reason']): string[] =>
    problems.filter((one) => one.reason === reason).map(({ object }) => object.key);
  return [
    ...noteOn(
      having('Conflict'),
      (some) =>
        `The Ingress ${some} loses a path to an older one. Remove that path now: applied again, they would be of one age.`,
    ),
    ...noteOn(
      having('Unsupported'),
      (some) =>
        `The Ingress ${some} asks for something that Portico ignores, and so do its routes. portico check says what.`,
    ),
  ];
}

export function gatewayNotes(
  { options }: InstalledController,
  { key, className }: TargetGateway,
  { cluster, objects }: Inventory,
): string[] {
  const lacksClass =
    cluster && !objects.gatewayClasses.get(className) && objects.unlisted.get('gatewayClasses') !== 'forbidden';
  return [
    ...(lacksClass
      ? [`The cluster has no GatewayClass ${className}. Until it has, no route is served, so delete no Ingress.`]
      : []),
    ...(options.sharedGateway === key
      ? []
      : [`Run Portico with --shared-gateway ${key}. In the chart, that is gatewayAPI.sharedGateway.`]),
  ];
}
