// The fields of a policy that decide how backends are chosen and spoken to, as the model's parts.

import type { Backend, BackendSettings, BackendTls } from '../model/backend.ts';
import { CIPHER_SUITES } from '../model/cipher-suites.ts';
import type { HeaderEdit } from '../model/headers.ts';
import type { Affinity, Forward, Mirror, Retries } from '../model/route.ts';
import { secondsOfDuration } from '../objects/gateway-api/durations.ts';
import type { PolicyField } from '../objects/route-policy/schema.ts';
import { readAuthorities } from '../references/certificates/pem.ts';
import { PLAIN_SETTINGS } from '../references/targets.ts';
import { ValueError } from '../references/value-error.ts';
import { cookieAttributes } from '../route-parts/affinity.ts';
import { POD_HEALTH_BUILDERS } from './pod-health-fields.ts';
import { fromField, fromItems, namedSecret, type PolicyReading, standInBackend, withinSecret } from './reading.ts';
import { parseTemplate } from './templates.ts';
import { destinationOfUrl } from './urls.ts';
import { bytesOfSize, headerEditsIn, positiveSeconds } from './values.ts';

const [ENVOYS_HEADER_KB, MAX_HEADER_KB] = [60, 8192];

/** Without the fields that are undefined, so that spreading it overwrites nothing with those. */
function onlyGiven<T extends object>(fields: T): Partial<T> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<T>;
}

interface Timeouts {
  ofBackend: Partial<BackendSettings>;
  ofRoute: Partial<Pick<Forward, 'readTimeoutSeconds' | 'sendTimeoutSeconds'>>;
}

function timeouts(given: PolicyField<'timeouts'>): Timeouts {
  return {
    ofBackend: onlyGiven({ connectTimeoutSeconds: fromField(given, 'connect', positiveSeconds) }),
    ofRoute: onlyGiven({
      readTimeoutSeconds: fromField(given, 'readIdle', positiveSeconds),
      sendTimeoutSeconds: fromField(given, 'sendIdle', positiveSeconds),
    }),
  };
}

function retries(given: PolicyField<'retries'>): Retries {
  const { attempts: count, onError = false, onTimeout = false, onStatuses = [], repeatsAnyMethod = false } = given;
  return { count, onError, onTimeout, onStatuses, nonIdempotent: repeatsAnyMethod };
}

export interface PolicyBalancing {
  algorithm: BackendSettings['balancing'];
  hash?: Forward['hash'];
  viaClusterIp?: boolean;
}

function loadBalancing(given: PolicyField<'loadBalancing'>): PolicyBalancing {
  const { algorithm, podsPerKey: spread, viaClusterIP: viaClusterIp } = given;
  const key = fromField(given, 'hashKey', (text) => parseTemplate(text, { use: 'header' }));
  if (key) return { algorithm: 'hash', hash: { key, spread }, viaClusterIp };
  if (spread) throw new ValueError('has podsPerKey, and no hashKey to go with it', 'Add one.');
  return { algorithm: algorithm === 'LeastRequest' ? 'least-request' : 'round-robin', viaClusterIp };
}

function sessionAffinity(given: PolicyField<'sessionAffinity'>): Affinity {
  const wholeSeconds = (duration: string): number => Math.round(secondsOfDuration(duration));
  const { cookie, path = '/', domain, sameSite } = given;
  return {
    mode: given.mode === 'Persistent' ? 'pod' : 'hash',
    cookie,
    attributes: cookieAttributes({ maxAge: fromField(given, 'maxAge', wholeSeconds), domain, path, sameSite }),
    secure: given.alwaysSecure ?? false,
    expiresSeconds: fromField(given, 'expiresAfter', wholeSeconds),
    spareOldBrowsers: given.sparesOldBrowsers ?? false,
    tracksSide: given.followsBackend ?? false,
  };
}

function backendConnections(given: PolicyField<'backendConnections'>): Partial<BackendSettings> {
  const headerKb = Math.ceil(bytesOfSize(given.maxResponseHeadersSize ?? '0') / 1024);
  return onlyGiven({
    protocol: given.protocol && (given.protocol === 'HTTP2' ? 'http2' : 'http1'),
    idleTimeoutSeconds: fromField(given, 'idleTimeout', positiveSeconds),
    maxRequestsPerConnection: given.maxRequests,
    maxConnectionSeconds: fromField(given, 'maxAge', positiveSeconds),
    maxResponseHeaderKb: headerKb > ENVOYS_HEADER_KB ? Math.min(headerKb, MAX_HEADER_KB) : undefined,
  } as const);
}

function knownCipher(name: string): string {
  if (CIPHER_SUITES.includes(name)) return name;
  throw new ValueError('is a cipher that Envoy lacks', `Use one such as ${CIPHER_SUITES[0]}.`);
}

function tlsParameters(given: PolicyField<'backendTLS'>): BackendTls['parameters'] {
  const { minVersion = '1.2', maxVersion = '1.3' } = given;
  if (minVersion > maxVersion) throw new ValueError('has a minVersion above its maxVersion', 'Swap them.');
  const ciphers = fromField(given, 'ciphers', (names) => [...new Set(fromItems(names, knownCipher))]);
  return given.minVersion || given.maxVersion || ciphers ? { minVersion, maxVersion, ciphers } : undefined;
}

/** `secret` tells apart the backends whose TLS differs only in its certificates. */
function backendTLS(given: PolicyField<'backendTLS'>, reading: PolicyReading): { tls: BackendTls; secret?: string } {
  const { serverName, verifyName: name } = given;
  const held = fromField(given, 'secretRef', (named) => {
    const { key, data } = namedSecret(reading, named);
    const pair = data['tls.crt'] ? reading.read.get(reading.references.keyPairs, key) : undefined;
    if (pair && 'unusable' in pair)
      throw new ValueError(`names the Secret ${key}, which ${pair.unusable}`, 'Issue it again.');
    const identity = pair && { chain: pair.certificate.chain, key: pair.certificate.key };
    return { key, identity, verify: name ? { ca: withinSecret(key, () => readAuthorities(data)), name } : undefined };
  });
  if (name && !held) throw new ValueError('has a verifyName, and no CA to check it with', 'Add a secretRef.');
  const tls = onlyGiven({
    serverName,
    verify: held?.verify,
    identity: held?.identity,
    parameters: tlsParameters(given),
  });
  return { tls, secret: held?.key };
}

function fallback(
  given: PolicyField<'fallback'>,
  reading: PolicyReading,
): { backend?: Backend; requestHeaders: HeaderEdit[] } {
  return {
    backend: fromField(given, 'backendRef', (named) => standInBackend(reading, named)),
    requestHeaders: fromField(given, 'requestHeaders', headerEditsIn) ?? [],
  };
}

function mirror(given: PolicyField<'mirror'>, reading: PolicyReading): Mirror {
  const settings = { ...PLAIN_SETTINGS, role: 'mirror' } as const;
  const { backend, host, uri } = fromField(given, 'url', (url) => destinationOfUrl(reading, url, settings));
  return { backend, uri, authority: given.host ?? host, withBody: !given.withoutBody };
}

export const BACKEND_BUILDERS = {
  timeouts,
  retries,
  loadBalancing,
  sessionAffinity,
  backendConnections,
  ...POD_HEALTH_BUILDERS,
  backendTLS,
  fallback,
  mirror,
};
