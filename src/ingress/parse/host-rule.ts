// An Ingress, parsed and cut up by host, so that editing one rule touches one host.
import type { Problem } from '../../model/problem.ts';
import type { ServiceReference } from '../../objects/types.ts';
import type { Values } from '../options/values.ts';

export interface Aged {
  /** `namespace/name`. */
  key: string;
  created: string;
}

/** Oldest first. Within one second, ingress-nginx puts the greater key first. */
export function byAge(left: Aged, right: Aged): number {
  if (left.created !== right.created) return left.created < right.created ? -1 : 1;
  return greaterFirst(left.key, right.key);
}

export function greaterFirst(left: string, right: string): number {
  if (left === right) return 0;
  return left > right ? -1 : 1;
}

/** What holds for a whole Ingress, whatever the host. */
export interface IngressInfo extends Aged {
  namespace: string;
  name: string;
  values: Values;
  isCanary: boolean;
  defaultBackend?: ServiceReference;
  /** The keys of the RoutePolicies that it names. */
  policies?: string[];
  /** If set, all routes of the Ingress answer 503 for this reason. */
  closedBecause?: string;
  /** The Ingress is beyond a limit. Its routes are closed, with as little work as possible. */
  tooLarge?: true;
  /** The invalid or prohibited annotations behind `closedBecause`. */
  closingAnnotations?: string[];
}

/** One item of `http.paths`, or the default backend as a path `/`. */
export interface PathRule {
  path: string;
  exact: boolean;
  backend: ServiceReference;
  /** Its place in the Ingress, such as `spec.rules[0].http.paths[1]`. */
  field: string;
}

/** A path, and the Ingress that asks for it. */
export interface PathClaim {
  ingress: IngressInfo;
  rule: PathRule;
}

export const DEFAULT_BACKEND_FIELD = 'spec.defaultBackend';

/** One item of `spec.tls`. */
export interface TlsEntry {
  /** `namespace/name`; absent if the entry names no Secret. */
  secret?: string;
  field: string;
}

/**
 * The entry that lists the host, or failing that all entries, of which one may have a certificate that covers it.
 * The `likeliest` of those lists the wildcard above the host, or lists no host at all.
 */
export type HostRuleTls = { listed: TlsEntry } | { candidates: TlsEntry[]; likeliest?: TlsEntry };

/** All that one Ingress says about one host: the paths of its rules for that host, and its `tls` entry. */
export interface HostRule {
  kind: 'rules';
  host: string;
  ingress: IngressInfo;
  paths: PathRule[];
  tls?: HostRuleTls;
  /** This host's share of the Ingress's weight limit, from 0 to 1. See limits/limits.ts. */
  weightShare: number;
}

/** A reason for a host name to be served: a rule, an alias, a www redirect, or `always` for the catch-all host. */
export type HostClaim =
  | HostRule
  /** The name is a `server-alias` of, or redirects to, one of these hosts. `claimant` is the Ingress's key. */
  | { kind: 'alias' | 'www-redirect'; hosts: string[]; claimant: string }
  | { kind: 'always' };

export interface ParsedIngress {
  info: IngressInfo;
  hostRules: HostRule[];
  problems: Problem[];
}

/** The rules among a host's claims, oldest Ingress first. */
export function hostRulesIn(claims: readonly HostClaim[] = []): HostRule[] {
  return claims.filter((claim) => claim.kind === 'rules').sort((left, right) => byAge(left.ingress, right.ingress));
}

/** Names a Service port as a rule spells it: `namespace/service:port`. */
export function backendKey(namespace: string, { service, port }: ServiceReference): string {
  return `${namespace}/${service}:${port}`;
}

/** Two paths of a host conflict if they have the same key. */
export function routeKey(rule: Pick<PathRule, 'path' | 'exact'>): string {
  return `${rule.exact ? '=' : ' '}${rule.path}`;
}

/**
 * A host's paths, so that of two equal ones the winner comes first. That is the oldest Ingress's, except that an
 * Ingress with only a default backend beats a `/` without a host, whatever its age. `hostRules` are oldest first.
 */
export function pathsByPrecedence(hostRules: readonly HostRule[]): (PathClaim & { host: string })[] {
  const claims = hostRules.flatMap(({ ingress, paths, host }) => paths.map((rule) => ({ ingress, rule, host })));
  const isDefault = ({ rule }: PathClaim): boolean => rule.field === DEFAULT_BACKEND_FIELD;
  return [...claims.filter(isDefault), ...claims.filter((claim) => !isDefault(claim))];
}
