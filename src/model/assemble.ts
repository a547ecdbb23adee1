import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Reader } from '../incremental/reader.ts';
import type { Backend, Endpoint } from './backend.ts';
import { DEFAULT_CERTIFICATE, type Host, type ServedCertificate } from './host.ts';
import type { Model } from './model.ts';
import { inGroups } from './pod-groups.ts';
import { ownerKey, type Problem } from './problem.ts';
import { backendsOf } from './route.ts';

/** What a producer of the model supplies. The rest follows from it. */
export interface ModelParts extends Pick<Model, 'edge' | 'hosts' | 'streams'> {
  reporters: Collection<{ problems: Problem[] }>[];
  /** `key` is that of a target of pods. */
  endpointsOf(key: string, read: Reader): Endpoint[];
  certificateOf(id: string, read: Reader): ServedCertificate;
}

export function backendsOfHost({ routes, handshake }: Host): Backend[] {
  const backends = routes.flatMap(backendsOf);
  return handshake?.kind === 'passthrough' ? [...backends, handshake.backend] : backends;
}

const byId = (backends: Backend[]): [string, Backend][] => backends.map((backend) => [backend.id, backend]);

function byOwner({ problems }: { problems: Problem[] }): Map<string, Problem[]> {
  const owners = new Map<string, Problem[]>();
  for (const problem of problems) {
    const key = ownerKey(problem.object);
    const list = owners.get(key) ?? [];
    list.push(problem);
    owners.set(key, list);
  }
  return owners;
}

/** One fault is often met on several paths and hosts. */
function distinct(lists: readonly Problem[][]): Problem[] {
  return [...new Map(lists.flat().map((problem) => [`${problem.field} ${problem.message}`, problem])).values()];
}

export function assembleModel(graph: Graph, parts: ModelParts): Model {
  const { edge, hosts, streams } = parts;
  const backendUses = graph.group(
    'backendUses',
    feed(hosts, (host) => byId(backendsOfHost(host))),
    feed(streams, (list) => byId(list.map((stream) => stream.backend))),
    feed(edge, ({ tracing }) => byId(tracing ? [tracing.collector] : [])),
  );
  const backends = graph.derive('backends', backendUses, ([first]) => first);
  const endpoints = graph.derive('endpoints', backends, ({ target, settings }, read) => {
    if (target.kind !== 'pods') return undefined;
    const pods = parts.endpointsOf(target.key, read);
    return settings.groupSize ? inGroups(pods, settings.groupSize) : pods;
  });

  const certificateUses = graph.group<true>(
    'certificateUses',
    feed(hosts, ({ handshake }) => (handshake?.kind === 'terminate' ? [[handshake.certificate, true]] : [])),
    feed(edge, () => [[DEFAULT_CERTIFICATE, true]]),
  );
  const certificates = graph.derive('certificates', certificateUses, (_, read, id) => parts.certificateOf(id, read));

  const lateProblems = graph.input<{ problems: Problem[] }>('lateProblems');
  const reports = graph.group(
    'reports',
    ...[...parts.reporters, lateProblems].map((reporter) => feed(reporter, byOwner)),
  );
  const problems = graph.derive('problems', reports, distinct);
  return { edge, hosts, streams, backends, endpoints, certificates, problems, lateProblems };
}
