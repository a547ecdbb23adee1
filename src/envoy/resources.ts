import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import { ONLY, type Reader } from '../incremental/reader.ts';
import { type Edge, variablesWithin } from '../model/edge.ts';
import { closedHost, type Host } from '../model/host.ts';
import type { Model } from '../model/model.ts';
import type { Resources } from '../xds/resource.ts';
import { fittableCluster } from './bootstrap/pod.ts';
import { assignmentOf, clusterOf, sidecarBackend } from './clusters/cluster.ts';
import { CONNECTION_KINDS } from './filters/filter.ts';
import { widest } from './filters/header-names.ts';
import { TRUST_CHECK, trustCheckOf } from './filters/proxy-trust.ts';
import { connectionManagerOf } from './http/connection-manager.ts';
import { SENDERS_GUARD, sendersGuardOf } from './http/proxy-header.ts';
import { renderListeners } from './listeners/resources.ts';
import { chainNameOf } from './listeners/tls-listener.ts';
import { caSecret, certificateSecret, passwordsName, SIDECAR_CLUSTER } from './names.ts';
import type { RenderOptions } from './options.ts';
import { type Finish, gathered, type Rendering } from './rendering.ts';
import { renderInBatches } from './routes/batches.ts';
import { ownScopes, scopeOf } from './routes/scope.ts';
import { caHolder, certificateHolder } from './secrets/holders.ts';
import { renderPasswordFiles } from './secrets/password-files.ts';
import { caDraft, certificateDraft } from './secrets/tls.ts';
import { ERROR_LOG_BUCKETS, errorLogBucket } from './telemetry/error-log.ts';

function asksForOrigins({ metrics, accessLog }: Edge): boolean {
  return metrics !== undefined || variablesWithin(accessLog?.format ?? []).some(({ fact }) => fact === 'origin');
}

function renderSecrets<T>({ graph, model, options, finish }: Rendering<T>, passwords: Collection<T>): Collection<T> {
  const certificates = graph.derive('certificateSecrets', model.certificates, (served, _, id) => {
    const draft = certificateDraft(id, served, options.selfSigned);
    return draft && finish('secrets', { ...draft, holder: certificateHolder(id) });
  });
  const caUses = graph.group(
    'caUses',
    feed(model.hosts, ({ handshake }) => {
      const ca = handshake?.kind === 'terminate' && handshake.clientCa;
      return ca ? [[ca.id, ca] as const] : [];
    }),
  );
  const authorities = graph.derive(
    'caSecrets',
    caUses,
    ([ca]) => ca && finish('secrets', { ...caDraft(ca), holder: caHolder(ca.id) }),
  );
  return gathered(
    graph,
    'envoySecrets',
    feed(certificates, (secret, id) => [[certificateSecret(id), secret]]),
    feed(authorities, (secret, id) => [[caSecret(id), secret]]),
    feed(passwords, (secret, id) => [[passwordsName(id), secret]]),
  );
}

function renderClusters<T>({ graph, model, options, finish }: Rendering<T>, passwords: Collection<T>): Collection<T> {
  const backends = graph.derive('backendClusters', model.backends, (backend) =>
    finish('clusters', fittableCluster(backend)),
  );
  return gathered(
    graph,
    'envoyClusters',
    feed(backends, (cluster, id) => [[id, cluster]]),
    feed(model.edge, () => [[SIDECAR_CLUSTER, finish('clusters', clusterOf(sidecarBackend(options.sidecarPort)))]]),
    feed(passwords, (cluster, id) => [[passwordsName(id), cluster]]),
  );
}

function renderScopes<T>({ graph, model, options: { holdScopes }, finish }: Rendering<T>): Collection<T> {
  const withOrigins = graph.derive('withOrigins', model.edge, (edge, read) =>
    holdScopes && read.get(holdScopes, ONLY) ? undefined : asksForOrigins(edge),
  );
  const batchedRoutes = renderInBatches(graph, model.hosts, withOrigins, (scope) => finish('scopes', scope));
  const render = (host: Host, read: Reader): T | undefined => {
    const withOrigin = read.get(withOrigins, ONLY);
    if (withOrigin === undefined) return undefined;
    const scope = scopeOf(host, withOrigin, batchedRoutes(host, read));
    return finish('scopes', { ...scope, chain: host.handshake && chainNameOf(host.handshake) });
  };
  const ofHosts = graph.derive('hostScopes', model.hosts, render, {
    whenFailing: ({ name }) => finish('scopes', scopeOf(closedHost(name), false)),
  });
  return graph.merge(
    'envoyScopes',
    feed(ofHosts, (scope, name) => [[name, scope]]),
    feed(model.edge, () => ownScopes().map(([name, scope]) => [name, finish('scopes', scope)])),
  );
}

function renderConnectionManagers<T>({ graph, model, finish }: Rendering<T>): Collection<[string, T][]> {
  const byHost = graph.group(
    'headerTolerances',
    feed(model.hosts, ({ routes }) => {
      const own = routes.flatMap(({ tolerates }) => tolerates ?? []);
      return own.length > 0 ? [[ONLY, widest(own)] as const] : [];
    }),
  );
  const tolerance = graph.single('headerTolerance', (read) => widest(read.get(byHost, ONLY) ?? []));
  return graph.derive('connectionManagers', model.edge, (edge, read) =>
    CONNECTION_KINDS.map((kind) => [
      kind,
      finish('extensions', connectionManagerOf(kind, edge, read.require(tolerance))),
    ]),
  );
}

/** The model as Envoy's resources, kept current. */
export function renderResources<T>(
  graph: Graph,
  model: Model,
  options: RenderOptions,
  finish: Finish<T>,
): Resources<T> {
  const rendering = { graph, model, options, finish };
  const { chains, listeners, streamProxies } = renderListeners(rendering);
  const passwords = renderPasswordFiles(rendering);
  const managers = renderConnectionManagers(rendering);
  return {
    clusters: renderClusters(rendering, passwords.clusters),
    endpoints: graph.derive('envoyEndpoints', model.endpoints, (endpoints, _, id) =>
      finish('endpoints', { message: assignmentOf(id, endpoints) }),
    ),
    secrets: renderSecrets(rendering, passwords.secrets),
    extensions: gathered(
      graph,
      'envoyExtensions',
      feed(managers, (all) => all),
      feed(model.edge, (edge) => [[TRUST_CHECK, finish('extensions', trustCheckOf(edge))]]),
      feed(model.edge, (edge) => [[SENDERS_GUARD, finish('extensions', sendersGuardOf(edge.proxyHeaderSenders))]]),
      feed(streamProxies, (proxy, name) => [[name, proxy]]),
    ),
    tokenBuckets: gathered(
      graph,
      'envoyTokenBuckets',
      feed(model.edge, () => ERROR_LOG_BUCKETS.map((name) => [name, finish('tokenBuckets', errorLogBucket())])),
    ),
    chains,
    listeners,
    scopes: renderScopes(rendering),
  };
}
