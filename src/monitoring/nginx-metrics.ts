import type { Graph } from '../incremental/graph.ts';
import { spellHostName } from '../model/host.ts';
import type { Model } from '../model/model.ts';
import { handshakeOfHost } from '../model/model.ts';
import { shortHash } from '../support/hash.ts';
import type { Placed, Resources } from '../xds/resource.ts';
import type { AdsServer } from '../xds/server.ts';
import type { Instruments } from './instruments.ts';
import { NGINX_PREFIX } from './labels.ts';

/** 52 bits, which a sample holds exactly. As in ingress-nginx, pods that come and go are no change of configuration. */
function digestOf(resources: readonly Placed[] = []): bigint {
  let digest = 0n;
  for (const { kind, name, resource } of resources) {
    if (kind !== 'endpoints') digest ^= BigInt(`0x${shortHash(`${name} ${resource.version}`).slice(0, 13)}`);
  }
  return digest;
}

function* expiriesByHost(model: Model): Generator<[Record<string, string>, number]> {
  const { hosts, certificates } = model;
  for (const host of hosts.values()) {
    const handshake = handshakeOfHost(model, host);
    if (handshake?.kind !== 'terminate') continue;
    const certificate = certificates.get(handshake.certificate);
    if (!certificate || certificate === 'self-signed') continue;
    const [secret = '', namespace = ''] = handshake.certificate.split('/').reverse();
    yield [{ host: spellHostName(host.name), namespace, secret_name: secret }, certificate.notAfter];
  }
}

/** What ingress-nginx's dashboards and alerts read besides request metrics. A change stands in for a reload. */
export function measureAsNginx(
  instruments: Instruments,
  graph: Graph,
  model: Model,
  resources: Resources,
  ads: AdsServer,
): void {
  const config = { hash: 0n, settledHash: 0n, changes: 0, changedAt: 0 };
  for (const collection of resources) {
    collection.onChange((_, current, previous) => {
      config.hash ^= digestOf(current) ^ digestOf(previous);
    });
  }
  graph.onSettled(() => {
    if (config.hash === config.settledHash) return;
    Object.assign(config, { settledHash: config.hash, changes: config.changes + 1, changedAt: Date.now() / 1000 });
  });

  instruments.gauge(`${NGINX_PREFIX}config_hash`, 'The same on replicas that agree.', () => Number(config.hash));
  instruments.counter(`${NGINX_PREFIX}success`, 'Changes of configuration.', () => config.changes);
  instruments.counter(`${NGINX_PREFIX}errors`, 'Responses that an Envoy refused.', () =>
    Object.values(ads.nacks).reduce((sum, count) => sum + count, 0),
  );
  instruments.gauge(`${NGINX_PREFIX}config_last_reload_successful`, '0 while Envoy refuses a resource.', () =>
    Number(ads.rejections.length === 0),
  );
  instruments.gauge(
    `${NGINX_PREFIX}config_last_reload_successful_timestamp_seconds`,
    'When the configuration last changed.',
    () => config.changedAt,
  );
  instruments.gauge(
    `${NGINX_PREFIX}ssl_expire_time_seconds`,
    "When a host's certificate expires.",
    () => expiriesByHost(model),
    ['host', 'namespace', 'secret_name'],
  );
}
