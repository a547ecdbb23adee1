// Health checks cost a proxy time even without traffic, so each namespace's Services get only so many.
import type { Collection } from '../incremental/collection.ts';
import type { Feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import type { Backend } from './backend.ts';
import type { Problem } from './problem.ts';

export const MAX_CHECKED_PODS = 1000;

interface Excess {
  /** Of the backends that go unchecked. */
  ids: string[];
  problems: Problem[];
}

/** By namespace, for those that ask for too many. */
export type HealthCheckExcess = Collection<Excess>;

/** Only a Service's backend has a health check, and its id begins with the Service's key. */
const namespaceOf = ({ id }: Backend): string => id.slice(0, id.indexOf('/'));

export function healthCheckClaims(backend: Backend | undefined): [namespace: string, Backend][] {
  return backend?.settings.healthCheck ? [[namespaceOf(backend), backend]] : [];
}

function uncheckedProblem({ id, settings }: Backend, namespace: string): Problem {
  return {
    object: { kind: 'RoutePolicy', key: settings.healthCheck?.policy ?? '' },
    field: 'spec.healthCheck',
    reason: 'TooLarge',
    message: `The Service ${id.split(':')[0]} is served without it: at most ${MAX_CHECKED_PODS} pods in ${namespace} are checked.`,
    fix: 'Check fewer Services there. See docs/pods.md.',
  };
}

export function findHealthCheckExcess(
  graph: Graph,
  claims: Feed<Backend>,
  countPods: (backend: Backend, read: Reader) => number,
): HealthCheckExcess {
  return graph.derive('healthCheckExcess', graph.group('checkedBackends', claims), (backends, read, namespace) => {
    const unchecked: Backend[] = [];
    let room = MAX_CHECKED_PODS;
    for (const backend of backends) {
      const pods = countPods(backend, read);
      if (pods <= room) room -= pods;
      else unchecked.push(backend);
    }
    if (unchecked.length === 0) return undefined;
    const problems = unchecked.map((backend) => uncheckedProblem(backend, namespace));
    return { ids: unchecked.map(({ id }) => id), problems };
  });
}

/** The backend, without a health check that there is no room for. */
export function withinQuota(backend: Backend, read: Reader, excess: HealthCheckExcess): Backend {
  if (!backend.settings.healthCheck || !read.get(excess, namespaceOf(backend))?.ids.includes(backend.id))
    return backend;
  return { ...backend, settings: { ...backend.settings, healthCheck: undefined } };
}
