import type { Backend, Labels } from './backend.ts';
import type { Condition } from './route.ts';
import type { Text, Variable } from './text.ts';

/** The value of the first case whose conditions hold. The last has none. */
export interface Choice {
  cases: { when: readonly Condition[]; value: Text }[];
}

/** With those that they are worked out from. */
export function variablesWithin(format: AccessLog['format']): Variable[] {
  return format.flatMap((part): Variable[] => {
    if (typeof part === 'string') return [];
    if ('of' in part) return [part, ...variablesWithin([part.of])];
    if ('parts' in part) return [part, ...variablesWithin(part.parts)];
    if (!('cases' in part)) return [part];
    const subjects = part.cases.flatMap(({ when }) => when.flatMap((one) => ('subject' in one ? one.subject : [])));
    return variablesWithin([...subjects, ...part.cases.flatMap(({ value }) => value)]);
  });
}

export interface AccessLog {
  format: readonly (Text[number] | Choice)[];
  /** How quotes and backslashes in clients' text are written. */
  escape: 'hex' | 'json' | 'none';
  skipUris: string[];
}

export interface TraceExport {
  collector: Backend;
  serviceName: string;
  /** Whether the routes that do not say are traced. */
  byDefault: boolean;
  /** From 0 to 1. */
  ratio: number;
  /** Follow the sampling decision of the client's span. */
  followParent: boolean;
  /** Continue the client's trace. */
  trustClient: boolean;
}

/** A counter of requests, and histograms of their times and sizes. */
export interface RequestMetrics {
  /** What their names begin with. */
  prefix: string;
  /** Those of a route's `labels` that each series has. `host` is the name of the route's host. */
  routeLabels: string[];
  /** A request is counted only if this label of its route is not empty. */
  countedIfLabelled: string;
  backendLabels: string[];
  /** The same on every series. */
  fixedLabels: Labels;
  /** Report `2xx` in place of `200`. */
  statusClasses: boolean;
  /** The most series of each kind. */
  maxSeries: number;
}

/** What a fleet's proxies tell about their requests. */
export interface Telemetry {
  accessLog?: AccessLog;
  /** Write a line for each failed attempt and each 5xx of the proxy's own. */
  errorLog: boolean;
  tracing?: TraceExport;
  metrics?: RequestMetrics;
}
