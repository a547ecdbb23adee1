// Where a route sends its requests, and how, as backendRefs and a policy's fields.

import { backendTlsOptions } from '../../../ingress/features/backend-tls.ts';
import { balancingOptions } from '../../../ingress/features/balancing.ts';
import { errorHeaders, errorPageOptions } from '../../../ingress/features/error-pages.ts';
import { CANARY_LABEL, NO_LABELS } from '../../../ingress/fleet/labels.ts';
import { referenceKey } from '../../../ingress/options/object-references.ts';
import { given, valueIn } from '../../../ingress/options/values.ts';
import type { Backend, BackendSettings, BackendTls } from '../../../model/backend.ts';
import { setHeader } from '../../../model/headers.ts';
import type { Affinity, Forward, Retries, Route } from '../../../model/route.ts';
import { objectKey } from '../../../objects/keys.ts';
import type { ReadonlyObjects } from '../../../objects/objects.ts';
import type { PolicyField, RoutePolicySpec } from '../../../objects/route-policy/schema.ts';
import type { ServicePort } from '../../../objects/types.ts';
import { PLAIN_SETTINGS, placeOf } from '../../../references/targets.ts';
import { unlessBlank, unlessEmpty } from '../../../support/unless-empty.ts';
import { type Behaviour, type DraftServiceRef, Inexpressible, type RuleSource } from './draft.ts';
import { podHealthFieldsOf } from './pod-health.ts';
import { asDuration, asHeaderChanges, asReference, asSize, asTemplate } from './values.ts';

/** The CRD's limit. */
const MAX_WEIGHT = 1_000_000;

const SERVICE_PLACE = /^([^/]+\/[^/:]+):(\d+)(\/external)?/;

/** Nothing for a backend that is no Service's. */
export function servicePortOf(
  { services }: ReadonlyObjects,
  backend: Backend,
): { service: string; port: Partial<ServicePort> & { port: number } } | undefined {
  const [, service, digits, isExternal] = SERVICE_PLACE.exec(placeOf(backend)) ?? [];
  if (!service) return undefined;
  // The place of an ExternalName has the port that is connected to.
  const isMeant = ({ port, targetPort, protocol }: ServicePort): boolean =>
    protocol === 'TCP' && (isExternal ? targetPort : port) === Number(digits);
  return { service, port: services.get(service)?.ports.find(isMeant) ?? { port: Number(digits) } };
}

export function serviceRefTo(source: RuleSource, backend: Backend): DraftServiceRef {
  const found = servicePortOf(source.objects, backend);
  if (!found) throw new Inexpressible('a backend that is no Service');
  const { service, port } = found;
  if (port.port === 0)
    throw new Inexpressible(`the port ${port.name} of the Service ${service}, whose number is unknown`);
  return { ...asReference(source, service), port: port.port };
}

function mainServiceOf({ objects, ingress }: RuleSource, { written }: Route): DraftServiceRef | undefined {
  const [name = '', named] = written?.service?.split(':') ?? [];
  const ports = objects.services.get(objectKey(ingress.namespace, name))?.ports ?? [];
  const found = ports.find((one) => [one.port, one.targetPort, one.name].map(String).includes(named ?? ''));
  return found && { name, port: found.port };
}

/** A canary without pods gets no traffic. For any other Service there is `default-backend`, or else a 503. */
function fallbackOf(source: RuleSource, route: Route, { shares }: Forward): PolicyField<'fallback'> {
  if (shares.some(({ backend }) => backend.labels?.[CANARY_LABEL])) return { backendRef: mainServiceOf(source, route) };
  const { objects, ingress } = source;
  const name = given(ingress.values, errorPageOptions.backend);
  const port = name && objects.services.get(objectKey(ingress.namespace, name))?.ports[0]?.port;
  if (!port || !route.written?.service) return {};
  const headers = [setHeader('x-code', '503'), ...errorHeaders({ labels: { ...NO_LABELS, ...route.labels } })];
  return { backendRef: { name, port }, requestHeaders: asHeaderChanges(headers, route.path) };
}

function retriesFieldOf({ count, onError, onTimeout, onStatuses, nonIdempotent }: Retries): PolicyField<'retries'> {
  return {
    attempts: count,
    onError: onError || undefined,
    onTimeout: onTimeout || undefined,
    onStatuses: unlessEmpty([...new Set(onStatuses)]),
    repeatsAnyMethod: nonIdempotent || undefined,
  };
}

function affinityFieldOf(affinity: Affinity, isSplit: boolean): PolicyField<'sessionAffinity'> {
  const attribute = (name: string): string | undefined =>
    new RegExp(`(?:^|; )${name}=([^;]*)`).exec(affinity.attributes)?.[1];
  const [path, maxAge] = [attribute('Path'), attribute('Max-Age')];
  return {
    cookie: affinity.cookie,
    mode: affinity.mode === 'pod' ? 'Persistent' : undefined,
    path: path === '/' ? undefined : path,
    domain: attribute('Domain'),
    maxAge: maxAge && asDuration(Number(maxAge)),
    expiresAfter: affinity.expiresSeconds === undefined ? undefined : asDuration(affinity.expiresSeconds),
    sameSite: attribute('SameSite') as PolicyField<'sessionAffinity'>['sameSite'],
    sparesOldBrowsers: affinity.spareOldBrowsers || undefined,
    alwaysSecure: affinity.secure || undefined,
    followsBackend: (affinity.tracksSide && !isSplit) || undefined,
  };
}

function balancingFieldOf(
  source: RuleSource,
  route: Route,
  { hash }: Forward,
  backend: Backend,
): RoutePolicySpec['loadBalancing'] {
  // Files have no cluster IPs, so there only the annotation tells.
  const { serviceUpstream } = balancingOptions;
  const asksForClusterIp = given(source.ingress.values, serviceUpstream) ?? valueIn(source.settings, serviceUpstream);
  const viaClusterIP = source.controller.fromFiles ? asksForClusterIp : placeOf(backend).endsWith('/cluster-ip');
  return unlessBlank({
    algorithm: backend.settings.balancing === 'least-request' ? ('LeastRequest' as const) : undefined,
    hashKey: hash && asTemplate(hash.key, route.path, 'the key that is hashed'),
    podsPerKey: hash?.spread,
    viaClusterIP: viaClusterIP || undefined,
  });
}

function unlessPlain(
  settings: BackendSettings,
  name: 'connectTimeoutSeconds' | 'idleTimeoutSeconds',
): string | undefined {
  return settings[name] === PLAIN_SETTINGS[name] ? undefined : asDuration(settings[name]);
}

function connectionsFieldOf({ objects }: RuleSource, backend: Backend): RoutePolicySpec['backendConnections'] {
  const { protocol, maxRequestsPerConnection, maxConnectionSeconds, maxResponseHeaderKb } = backend.settings;
  const ofService = servicePortOf(objects, backend)?.port.appProtocol === 'kubernetes.io/h2c' ? 'http2' : 'http1';
  const spoken = protocol === 'http2' ? ('HTTP2' as const) : ('HTTP1' as const);
  const isUsualCount = maxRequestsPerConnection === PLAIN_SETTINGS.maxRequestsPerConnection;
  return unlessBlank({
    protocol: protocol === ofService ? undefined : spoken,
    idleTimeout: unlessPlain(backend.settings, 'idleTimeoutSeconds'),
    maxRequests: isUsualCount ? undefined : maxRequestsPerConnection,
    maxAge: maxConnectionSeconds ? asDuration(maxConnectionSeconds) : undefined,
    maxResponseHeadersSize: maxResponseHeaderKb ? asSize(maxResponseHeaderKb * 1024) : undefined,
  });
}

/** The key of the `proxy-ssl-secret`: the Ingress's own, or else the oldest of the host in its namespace. */
export function backendSecretOf({ ingress, ingresses }: Pick<RuleSource, 'ingress' | 'ingresses'>): string | undefined {
  for (const { values, namespace } of [ingress, ...ingresses]) {
    const named = given(values, backendTlsOptions.secret);
    if (named && namespace === ingress.namespace) return referenceKey(values, named);
  }
  return undefined;
}

function backendTlsFieldOf(
  source: RuleSource,
  { serverName, verify, identity, parameters }: BackendTls,
): PolicyField<'backendTLS'> {
  const secret = verify || identity ? backendSecretOf(source) : undefined;
  return {
    serverName,
    verifyName: verify?.name,
    secretRef: secret ? asReference(source, secret) : undefined,
    minVersion: parameters?.minVersion === '1.2' ? undefined : parameters?.minVersion,
    maxVersion: parameters?.maxVersion === '1.3' ? undefined : parameters?.maxVersion,
    ciphers: parameters?.ciphers,
  };
}

export function backendsBehaviourOf(source: RuleSource, route: Route, forward: Forward): Omit<Behaviour, 'filters'> {
  const { shares, affinity } = forward;
  const isSplit = shares.length > 1;
  const divisor =
    10 ** Math.max(0, Math.ceil(Math.log10(Math.max(...shares.map(({ weight }) => weight)) / MAX_WEIGHT)));
  const backendRefs = shares.map(({ backend, weight }) => ({
    ...serviceRefTo(source, backend),
    ...(isSplit && { weight: Math.ceil(weight / divisor) }),
  }));
  const backend = shares[0]?.backend;
  if (!backend) return { backendRefs, policy: {} };
  const { tls } = backend.settings;
  const hasTlsPolicy = shares.every((share) => source.withTlsPolicy.has(placeOf(share.backend)));
  const isSticky = shares.some(({ affinityTag }) => affinityTag !== undefined);
  const policy: RoutePolicySpec = {
    timeouts: {
      connect: unlessPlain(backend.settings, 'connectTimeoutSeconds'),
      readIdle: asDuration(forward.readTimeoutSeconds),
      sendIdle: asDuration(forward.sendTimeoutSeconds),
    },
    retries: retriesFieldOf(forward.retries),
    loadBalancing: balancingFieldOf(source, route, forward, backend),
    sessionAffinity: affinity && isSticky ? affinityFieldOf(affinity, isSplit) : undefined,
    backendConnections: connectionsFieldOf(source, backend),
    ...podHealthFieldsOf(backend.settings),
    backendTLS: tls && !hasTlsPolicy ? backendTlsFieldOf(source, tls) : undefined,
    fallback: fallbackOf(source, route, forward),
  };
  return { backendRefs, policy };
}
