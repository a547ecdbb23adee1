// A host's rules, as HTTPRoutes and their RoutePolicies. They are named after the host, which is what moves.

import { CATCH_ALL } from '../../../model/host.ts';
import type { RouteFilter } from '../../../objects/gateway-api/types.ts';
import { objectKey, splitKey } from '../../../objects/keys.ts';
import { POLICY_GROUP, ROUTE_POLICY, type RoutePolicySpec } from '../../../objects/route-policy/schema.ts';
import { equal } from '../../../support/equal.ts';
import { groupBy } from '../../../support/group-by.ts';
import { unlessEmpty } from '../../../support/unless-empty.ts';
import type { ListenerScheme } from '../rules/cases.ts';
import { beyondDefaults, DEFAULTS_POLICY } from '../rules/defaults.ts';
import type { ConversionSource, DraftMatch, DraftRule, SourceHost } from '../rules/draft.ts';
import { externalDnsAnnotationsOf } from './annotations.ts';
import { grantsOfRule } from './grants.ts';
import type { ListenerPlan } from './listeners.ts';
import { type Converted, convertedObject, nameFrom } from './manifests.ts';
import type { KeyRegister } from './names.ts';

/** The CRD's limits. */
const MAX_RULES = 16;
const MAX_MATCHES_OF_ROUTE = 128;

/** What the hosts of one conversion share. */
export interface RouteWriting extends ConversionSource {
  listeners: ListenerPlan;
  defaults: RoutePolicySpec;
  keys: KeyRegister;
}

function inChunks(rules: readonly DraftRule[]): DraftRule[][] {
  const chunks: DraftRule[][] = [];
  for (const rule of rules) {
    const last = chunks.at(-1);
    const matches = [...(last ?? []), rule].flatMap((one) => one.matches);
    if (last && last.length < MAX_RULES && matches.length <= MAX_MATCHES_OF_ROUTE) last.push(rule);
    else chunks.push([rule]);
  }
  return chunks;
}

function extensionRefTo(key: string): RouteFilter {
  return { type: 'ExtensionRef', extensionRef: { group: POLICY_GROUP, kind: ROUTE_POLICY, name: splitKey(key)[1] } };
}

/** Tells a host's policies apart by the first word of their paths. */
function suffixFor([first]: readonly DraftMatch[]): string {
  const word = /\/([a-z0-9]{1,12})/.exec(first?.path.value.toLowerCase() ?? '')?.[1];
  return word ? `-${word}` : '';
}

class HostWriter {
  readonly objects: Converted[] = [];
  readonly #writing: RouteWriting;
  readonly #source: SourceHost;
  readonly #policies = new Map<string, string>();

  constructor(writing: RouteWriting, source: SourceHost) {
    this.#writing = writing;
    this.#source = source;
  }

  #policyKeysOf({ namespace, policy, backendRefs, matches }: DraftRule, stem: string): string[] {
    const { isStandardOnly, defaults } = this.#writing;
    if (isStandardOnly) return [];
    const { usesDefaults, own } = beyondDefaults(policy, defaults, backendRefs.length > 0);
    const keys = usesDefaults ? [objectKey(namespace, DEFAULTS_POLICY)] : [];
    this.objects.push(...keys.map((key) => convertedObject(ROUTE_POLICY, key, defaults)));
    if (Object.keys(own).length === 0) return keys;
    const contents = JSON.stringify([namespace, own]);
    const key =
      this.#policies.get(contents) ??
      this.#writing.keys.claim(ROUTE_POLICY, namespace, stem + suffixFor(matches), this.#source.host.name);
    this.#policies.set(contents, key);
    this.objects.push(convertedObject(ROUTE_POLICY, key, own));
    return [...keys, key];
  }

  #ruleOf(rule: DraftRule, stem: string): object {
    this.objects.push(...grantsOfRule(this.#writing, rule));
    const policies = [...(rule.named ?? []), ...this.#policyKeysOf(rule, stem)];
    const filters = [...policies.map(extensionRefTo), ...rule.filters];
    return { matches: rule.matches, filters: unlessEmpty(filters), backendRefs: unlessEmpty(rule.backendRefs) };
  }

  #parentRefOf(scheme: ListenerScheme, ownNamespace: string): object {
    const { holder, name: sectionName } = this.#writing.listeners.choose(scheme, this.#source.host.name);
    const [namespace, name] = splitKey(holder.key);
    const kind = holder.kind === 'Gateway' ? undefined : holder.kind;
    return { kind, name, namespace: namespace === ownNamespace ? undefined : namespace, sectionName };
  }

  write(schemes: readonly ListenerScheme[], rules: readonly DraftRule[], suffix = ''): void {
    const { host, ingresses } = this.#source;
    const { objects, keys } = this.#writing;
    const stem = (host.name === CATCH_ALL ? 'any-host' : nameFrom(host.name)) + suffix;
    for (const [namespace, ofNamespace] of groupBy(rules, (rule) => rule.namespace)) {
      const own = ingresses.filter((ingress) => ingress.namespace === namespace);
      const annotations = externalDnsAnnotationsOf(own.flatMap(({ key }) => objects.ingresses.get(key) ?? []));
      for (const chunk of inChunks(ofNamespace)) {
        const spec = {
          parentRefs: schemes.map((scheme) => this.#parentRefOf(scheme, namespace)),
          hostnames: host.name === CATCH_ALL ? undefined : [host.name],
          rules: chunk.map((rule) => this.#ruleOf(rule, stem)),
        };
        this.objects.push(
          convertedObject('HTTPRoute', keys.claim('HTTPRoute', namespace, stem, host.name), spec, annotations),
        );
      }
    }
  }
}

export function objectsOfHost(
  writing: RouteWriting,
  source: SourceHost,
  rules: Record<ListenerScheme, DraftRule[]>,
): Converted[] {
  const writer = new HostWriter(writing, source);
  if (equal(rules.http, rules.https)) {
    writer.write(['http', 'https'], rules.https);
  } else {
    writer.write(['https'], rules.https);
    writer.write(['http'], rules.http, '-http');
  }
  return writer.objects;
}
