import type { Collection } from '../incremental/collection.ts';
import { MAIN_FLEET } from '../model/fleet.ts';
import type { Model } from '../model/model.ts';
import { REASONS } from '../model/problem.ts';
import type { ProxyStatus } from '../xds/connection.ts';
import { RESOURCE_KINDS } from '../xds/resource.ts';
import type { AdsServer } from '../xds/server.ts';
import { byLabel, type Instruments, type Samples } from './instruments.ts';

const CHANGE_BUCKETS = [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];

function sizeOf(collection: Collection<unknown>): number {
  let size = 0;
  for (const _ of collection.values()) size++;
  return size;
}

export function measureProcess(instruments: Instruments, version: string): void {
  instruments.gauge('portico_build_info', 'Always 1.', () => [[{ version }, 1]], ['version']);
  instruments.gauge('process_resident_memory_bytes', 'Resident memory.', () => process.memoryUsage.rss());
  instruments.counter('process_cpu_seconds_total', 'User and system CPU time.', () => {
    const { user, system } = process.cpuUsage();
    return (user + system) / 1e6;
  });
}

/** Pods of two namespaces may have the same name. */
function labelsOfProxy({ id, fleet }: ProxyStatus): Record<string, string> {
  return fleet === MAIN_FLEET ? { envoy: id } : { envoy: id, gateway: fleet };
}

export function measureAds(instruments: Instruments, ads: AdsServer): void {
  const changes = instruments.histogram(
    'portico_change_duration_seconds',
    "From a change's arrival at the controller to an Envoy's acknowledgement.",
    CHANGE_BUCKETS,
    ['kind'],
  );
  for (const kind of Object.keys(ads.nacks)) changes.zero({ kind });
  ads.on('applied', ({ kind, seconds }) => changes.observe({ kind }, seconds));
  instruments.counter('portico_nacks_total', 'Responses that an Envoy refused.', () => byLabel('kind', ads.nacks), [
    'kind',
  ]);
  const rejected = (): Samples =>
    RESOURCE_KINDS.map((kind) => [{ kind }, ads.rejections.filter((rejection) => rejection.kind === kind).length]);
  instruments.gauge('portico_rejected_resources', 'Resources that an Envoy refuses at present.', rejected, ['kind']);
  instruments.gauge('portico_envoys_connected', 'Envoys that this replica configures.', () => ads.proxies.length);
  instruments.gauge(
    'portico_envoys_lagging',
    'Those that have left a change unanswered for more than five seconds.',
    () => ads.proxies.filter(({ lagging }) => lagging).length,
  );
  instruments.gauge(
    'portico_envoy_in_sync',
    'Whether this Envoy has acknowledged all that there is.',
    () => ads.proxies.map((proxy) => [labelsOfProxy(proxy), Number(proxy.inSync)]),
    ['envoy', 'gateway'],
  );
  instruments.counter(
    'portico_envoy_resources_sent_total',
    'Resources sent to this Envoy since it connected.',
    () => ads.proxies.map((proxy) => [labelsOfProxy(proxy), proxy.resourcesSent]),
    ['envoy', 'gateway'],
  );
}

function problemsByReason({ problems }: Model): Samples {
  const counts = Object.fromEntries(REASONS.map((reason) => [reason, 0]));
  for (const owned of problems.values()) {
    for (const { reason } of owned) counts[reason] = (counts[reason] ?? 0) + 1;
  }
  return byLabel('reason', counts);
}

function* expiries({ certificates }: Model): Generator<[Record<string, string>, number]> {
  for (const [secret, certificate] of certificates.entries()) {
    if (certificate !== 'self-signed') yield [{ secret }, certificate.notAfter];
  }
}

export function measureModel(instruments: Instruments, model: Model, served: Collection<unknown>): void {
  instruments.gauge('portico_ingresses', 'Ingresses served.', () => sizeOf(served));
  instruments.gauge('portico_hosts', 'Hosts served, with the catch-all.', () => sizeOf(model.hosts));
  instruments.gauge('portico_problems', 'Problems with objects.', () => problemsByReason(model), ['reason']);
  instruments.gauge(
    'portico_objects_with_closed_routes',
    'Objects with a fault that makes routes refuse their traffic.',
    () => [...model.problems.values()].filter((owned) => owned.some(({ closes }) => closes)).length,
  );
  instruments.gauge(
    'portico_certificate_expiry_timestamp_seconds',
    'When the certificate that is served for this Secret expires.',
    () => expiries(model),
    ['secret'],
  );
}
