import { DEFAULT_CONTROLLER_CLASS, DEFAULT_INGRESS_CLASS } from '../ingress/controller-options.ts';
import { MAIN_FLEET } from '../model/fleet.ts';
import { HTTP_PORT, HTTPS_PORT, portKey } from '../model/port.ts';
import { measureAds, measureModel, measureProcess } from '../monitoring/controller-metrics.ts';
import type { Ejections } from '../monitoring/ejections.ts';
import { envoyMetrics } from '../monitoring/envoy-metrics.ts';
import { EnvoyProbes } from '../monitoring/envoy-probes.ts';
import { firewallMetrics } from '../monitoring/firewall-metrics.ts';
import { type HealthServer, startHealthServer } from '../monitoring/health-server.ts';
import { byLabel, Instruments } from '../monitoring/instruments.ts';
import { NGINX_PREFIX, ownLabels } from '../monitoring/labels.ts';
import { measureAsNginx } from '../monitoring/nginx-metrics.ts';
import type { CertificateKeeper } from '../pki/keeper.ts';
import type { HeldPort } from '../support/free-ports.ts';
import type { Lifetime } from '../support/lifetime.ts';
import { DEFAULT_PORTS } from '../support/ports.ts';
import { VERSION } from '../support/version.ts';
import type { Reviews } from './admission.ts';
import type { Controller } from './controller.ts';
import type { MonitoringFlags } from './flags.ts';
import type { WriteBack } from './write-back.ts';

export interface Monitored {
  controller: Controller;
  writeBack?: WriteBack;
  keeper?: CertificateKeeper;
  reviews?: Reviews;
  /** The admin port of an Envoy that this process runs, and so answers for. */
  ownEnvoy?: number;
  /** That Envoy's. */
  ejections?: Ejections;
  /** Where the firewall that this process runs has its metrics, once a route has needed it. */
  ownFirewall?(): string | undefined;
}

function measure(instruments: Instruments, { controller, writeBack, keeper, reviews }: Monitored): void {
  const { graph, translation, model, resources, ads, cluster, options } = controller;
  measureProcess(instruments, VERSION);
  measureAds(instruments, ads);
  measureModel(instruments, model, translation.served);
  if (options.metrics) measureAsNginx(instruments, graph, model, resources, ads);
  instruments.gauge('portico_synced', 'Whether the configuration is complete.', () => Number(controller.isReady));
  if (cluster) {
    const { source } = cluster;
    const help = 'Whether changes to this kind of object are arriving.';
    instruments.gauge('portico_watch_connected', help, () => byLabel('kind', source.connections), ['kind']);
  }
  if (writeBack) {
    const help = 'Whether this replica writes status and events.';
    const leads = (): number => Number(writeBack.isLeader);
    instruments.gauge('portico_leader', help, leads);
    if (options.metrics) {
      const lease = { name: writeBack.leaseName ?? '' };
      instruments.gauge(`${NGINX_PREFIX}leader_election_status`, help, () => [[lease, leads()]], ['name']);
    }
    const pending = (): number => writeBack.status?.pending ?? 0;
    instruments.gauge('portico_status_writes_pending', 'Ingresses that wait for their address.', pending);
  }
  if (keeper) {
    const help = "What is left of the lifetime of the controller's newest own certificates.";
    instruments.gauge('portico_control_certificate_remaining_ratio', help, () => keeper.remainingShare);
  }
  if (reviews) {
    const help = 'Ingresses that the webhook has been asked about.';
    instruments.counter('portico_admission_reviews_total', help, () => byLabel('outcome', reviews.byOutcome), [
      'outcome',
    ]);
    if (options.metrics) reviews.asNginx.measure(instruments);
  }
}

/** A replica that has lost the API server stays ready: it can still configure a new Envoy. */
async function whyNotReady({ controller, keeper }: Monitored, envoy?: EnvoyProbes): Promise<string | undefined> {
  if (!controller.isReady) return 'the configuration is not complete yet';
  if (keeper && !keeper.identity.current) return 'the certificates have not been issued yet';
  return envoy?.whyNotReady();
}

/** `defaultHost` is empty for every address. Returns the port. */
export async function serveMonitoring(
  monitored: Monitored,
  { healthzHost, healthzPort }: MonitoringFlags,
  defaultHost: string,
  lifetime: Lifetime,
  held?: HeldPort,
): Promise<number> {
  const { controller, ownEnvoy, ejections } = monitored;
  const { classes, httpPort, httpsPort } = controller.options;
  const labels = ownLabels(
    classes?.ingressClass ?? DEFAULT_INGRESS_CLASS,
    classes?.controllerClass ?? DEFAULT_CONTROLLER_CLASS,
  );
  const instruments = new Instruments(labels);
  measure(instruments, monitored);
  const envoy = ownEnvoy === undefined ? undefined : probesOfOwnEnvoy(monitored.controller, ownEnvoy);

  const start = (port: number): Promise<HealthServer> =>
    startHealthServer({
      address: { host: (healthzHost ?? defaultHost) || undefined, port, held: held?.socket },
      probes: { '/healthz': () => undefined, '/readyz': () => whyNotReady(monitored, envoy) },
      async *metrics() {
        yield await instruments.text();
        if (ownEnvoy !== undefined && controller.isReady) yield* envoyMetrics(ownEnvoy, labels, ejections);
        const firewall = monitored.ownFirewall?.();
        if (firewall) yield await firewallMetrics(firewall, labels);
      },
    });
  const preferred = [httpPort, httpsPort].includes(DEFAULT_PORTS.health) ? 0 : DEFAULT_PORTS.health;
  const server = await (healthzPort ? start(healthzPort) : start(preferred).catch(() => start(0)));
  lifetime.defer(() => server.close());
  return server.port;
}

/** For `up`, where a Gateway may have taken one of the main fleet's two ports. */
export function probesOfOwnEnvoy({ model }: Controller, adminPort: number): EnvoyProbes {
  const hasPort = (name: string): boolean => model.ports.get(portKey({ fleet: MAIN_FLEET, name })) !== undefined;
  return new EnvoyProbes(adminPort, undefined, () => [HTTP_PORT, HTTPS_PORT].every(hasPort));
}
