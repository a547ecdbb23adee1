// The result of `portico diff`. It is also its JSON output, so a field may be added but not changed.
import type { HostDifference } from '../equivalence/hosts.ts';
import type { ProblemSummary } from '../explain/explanation.ts';

/** One property that differs. A side that lacks it is absent. */
export interface Detail {
  what: string;
  old?: string;
  new?: string;
}

export interface Change {
  type: 'added' | 'removed' | 'changed';
  subject: 'host' | 'route' | 'backend' | 'port' | 'settings' | 'class' | 'gateway' | 'listener' | 'tls';
  /** `namespace/name` of the Gateway that it is on, or that it is. */
  gateway?: string;
  /** The Gateway's ports on which a host, a route or a handshake changes in this same way. */
  ports?: number[];
  /** Set for a host, a route or a handshake; `*` for the catch-all. */
  host?: string;
  /** A route's path and conditions, a backend's Service and port, a port, or a listener. */
  name?: string;
  ingress?: string;
  /** The route of Gateway API that asks for it, such as `HTTPRoute retail/shop`. */
  object?: string;
  /** What an added or removed thing does. */
  summary?: string;
  details: Detail[];
}

/** A host that is the Ingresses' on one side, and that of the shared Gateway's routes on the other. */
export interface HostMove {
  /** `*` for the catch-all. */
  host: string;
  /** The objects that it is served for, such as `Ingress retail/shop`. */
  from: string[];
  to: string[];
  /** It moves only once the Ingresses are deleted. */
  waits?: true;
  identical: boolean;
  differences: HostDifference[];
}

export interface ResourcePatch {
  kind: string;
  name: string;
  patch: string;
}

export interface ClassDifference {
  /** An IngressClass's name or, where only Gateways are compared, their controller's. */
  class: string;
  changes: Change[];
  /** Absent if there is none. Such a host is not among `changes`. */
  moves?: HostMove[];
  /** With `--envoy-config`, a unified diff of each resource, in place of `changes`. */
  resources?: ResourcePatch[];
  newProblems: ProblemSummary[];
}

export interface Difference {
  differs: boolean;
  classes: ClassDifference[];
  notes: string[];
}

export function countOfChanges({ changes, moves = [], resources = [] }: ClassDifference): number {
  return changes.length + moves.filter(({ identical }) => !identical).length + resources.length;
}

export function typeOf(old: unknown, next: unknown): Change['type'] {
  if (old === undefined) return 'added';
  return next === undefined ? 'removed' : 'changed';
}

/** The keys of both sides, each once, with what each side has under them. */
export function paired<T>(
  old: ReadonlyMap<string, T>,
  next: ReadonlyMap<string, T>,
): [key: string, old: T | undefined, next: T | undefined][] {
  return [...new Set([...old.keys(), ...next.keys()])].map((key) => [key, old.get(key), next.get(key)]);
}
