import type { Collection } from '../../incremental/collection.ts';
import type { Reader } from '../../incremental/reader.ts';
import { CATCH_ALL } from '../../model/host.ts';
import { wildcardOver } from '../../model/match.ts';
import type { Problem } from '../../model/problem.ts';
import { objectKey } from '../../objects/keys.ts';
import type { Ingress } from '../../objects/types.ts';
import { ANNOTATIONS } from '../catalog.ts';
import type { ControllerOptions } from '../controller-options.ts';
import { canaryOptions } from '../features/canary.ts';
import { policiesNamedBy } from '../features/route-policies.ts';
import { MAX_HOSTS } from '../limits/limits.ts';
import { shapeFaults, TOO_LARGE } from '../limits/shape.ts';
import { mayRefer, referenceKey } from '../options/object-references.ts';
import { type Values, valueIn } from '../options/values.ts';
import { parseAnnotations } from './annotations.ts';
import { classDisagreement } from './classes.ts';
import {
  DEFAULT_BACKEND_FIELD,
  type HostRule,
  type HostRuleTls,
  type IngressInfo,
  type ParsedIngress,
  type TlsEntry,
} from './host-rule.ts';

/** How many Secrets are searched for a certificate that covers a host which no `tls` entry lists. */
const MAX_TLS_CANDIDATES = 32;

/** Indexes `spec.tls` once, and returns a function that finds a host's entries in it. */
function tlsChooser({ tls, namespace }: Ingress): (host: string) => HostRuleTls | undefined {
  const listed = new Map<string, TlsEntry>();
  const candidates = tls.map(({ hosts, secretName }, index) => {
    const entry = { secret: secretName ? objectKey(namespace, secretName) : undefined, field: `spec.tls[${index}]` };
    for (const host of hosts) if (!listed.has(host.toLowerCase())) listed.set(host.toLowerCase(), entry);
    return entry;
  });
  const firstCandidates = candidates.slice(0, MAX_TLS_CANDIDATES);
  const hostless = candidates[tls.findIndex(({ hosts }) => hosts.length === 0)];
  return (host) => {
    const entry = listed.get(host);
    if (entry) return { listed: entry };
    if (candidates.length === 0 || host === CATCH_ALL) return undefined;
    const wildcard = listed.get(wildcardOver(host) ?? '');
    if (candidates.length <= MAX_TLS_CANDIDATES) return { candidates, likeliest: wildcard ?? hostless };
    return { candidates: wildcard ? [wildcard] : firstCandidates, likeliest: wildcard };
  };
}

function splitByHost(ingress: Ingress, info: IngressInfo, problems: Problem[]): HostRule[] {
  if (ingress.rules.length === 0 && info.defaultBackend) {
    const paths = [{ path: '/', exact: false, backend: info.defaultBackend, field: DEFAULT_BACKEND_FIELD }];
    return [{ kind: 'rules', host: CATCH_ALL, ingress: info, paths, weightShare: 1 }];
  }
  const tlsFor = tlsChooser(ingress);
  const hostRules = new Map<string, HostRule>();
  for (const [ruleIndex, rule] of ingress.rules.entries()) {
    // An oversized Ingress keeps its hosts only to answer 503 on their paths, so those without any can go.
    if (info.tooLarge && rule.paths.length === 0 && hostRules.size >= MAX_HOSTS) continue;
    const host = rule.host || CATCH_ALL;
    const hostRule = hostRules.get(host) ?? {
      kind: 'rules',
      host,
      ingress: info,
      paths: [],
      tls: tlsFor(host),
      weightShare: 1,
    };
    hostRules.set(host, hostRule);
    for (const [pathIndex, { path, pathType, backend }] of rule.paths.entries()) {
      const field = `spec.rules[${ruleIndex}].http.paths[${pathIndex}]`;
      if (backend !== 'resource') {
        hostRule.paths.push({ path: path.toWellFormed() || '/', exact: pathType === 'Exact', backend, field });
        continue;
      }
      if (info.tooLarge) continue;
      const message = 'A resource backend cannot be served, so the path is skipped.';
      problems.push({
        object: info.values.owner,
        field: `${field}.backend`,
        reason: 'Unsupported',
        message,
        fix: 'Name a Service.',
      });
    }
  }
  return withWeightShares([...hostRules.values()]);
}

/**
 * Divides the Ingress's weight limit among its hosts, by their number of paths. Shares are rounded up to a power of
 * two, so that editing one rule seldom changes the other hosts.
 */
function withWeightShares(hostRules: HostRule[]): HostRule[] {
  const routesOf = ({ paths }: HostRule): number => paths.length + 1;
  const total = hostRules.reduce((sum, hostRule) => sum + routesOf(hostRule), 0);
  for (const hostRule of hostRules) hostRule.weightShare = 2 ** Math.ceil(Math.log2(routesOf(hostRule) / total));
  return hostRules;
}

export interface ParseInputs {
  /** Reading a key waits until that object has been loaded. */
  references: Record<'Secret' | 'ConfigMap', Collection<unknown>>;
  controller: ControllerOptions;
  settings: Values;
}

/** Waits for the Secrets and ConfigMaps that the Ingress names, so that its hosts change once, and completely. */
function awaitReferences(ingress: Ingress, values: Values, read: Reader, { references, settings }: ParseInputs): void {
  const named = { Secret: [] as string[], ConfigMap: [] as string[] };
  for (const { secretName } of ingress.tls) {
    if (secretName) named.Secret.push(objectKey(ingress.namespace, secretName));
  }
  for (const [name, value] of Object.entries(values.byName)) {
    const kind = ANNOTATIONS.get(name)?.names;
    const key = kind && referenceKey(values, String(value));
    if (kind && key && mayRefer(values, key, settings)) named[kind].push(key);
  }
  read.getAll(references.Secret, named.Secret);
  read.getAll(references.ConfigMap, named.ConfigMap);
}

export function parseIngress(key: string, ingress: Ingress, read: Reader, inputs: ParseInputs): ParsedIngress {
  const { controller, settings } = inputs;
  const owner = { kind: 'Ingress', key } as const;
  const prefix = controller.annotationsPrefix;
  const { values, problems, ...closing } = parseAnnotations(owner, ingress.annotations, prefix, settings);
  const beyondLimits = shapeFaults(ingress, values);
  problems.push(...beyondLimits);
  const refusal = beyondLimits.length > 0 && ({ tooLarge: true, closedBecause: TOO_LARGE } as const);
  if (!refusal) awaitReferences(ingress, values, read, inputs);
  const { namespace, name, created } = ingress;
  const defaultBackend = ingress.defaultBackend === 'resource' ? undefined : ingress.defaultBackend;
  const isCanary = valueIn(values, canaryOptions.canary);
  const policies = policiesNamedBy(ingress, { values, isCanary }, problems);
  const info: IngressInfo = {
    key,
    namespace,
    name,
    created,
    values,
    isCanary,
    defaultBackend,
    ...policies,
    ...closing,
    ...refusal,
  };

  const disagreement = classDisagreement(key, ingress);
  if (disagreement) problems.push(disagreement);
  if (controller.disableCatchAll && ingress.defaultBackend) {
    const message = 'Portico runs with --disable-catch-all, so an Ingress with a default backend is not served.';
    problems.push({ object: owner, field: DEFAULT_BACKEND_FIELD, reason: 'InvalidValue', message, fix: 'Remove it.' });
    return { info: { ...info, defaultBackend: undefined }, hostRules: [], problems };
  }
  return { info, hostRules: splitByHost(ingress, info, problems), problems };
}
