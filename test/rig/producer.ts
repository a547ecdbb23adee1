// A producer that is no API at all: tests write fleets, ports and hosts straight into the model.

import { itemsIn } from '../../src/incremental/feed.ts';
import type { Graph } from '../../src/incremental/graph.ts';
import type { Producer } from '../../src/model/assemble.ts';
import type { Fleet } from '../../src/model/fleet.ts';
import type { Host } from '../../src/model/host.ts';
import type { HttpSettings } from '../../src/model/http-settings.ts';
import type { HttpPort, Port, TlsPort } from '../../src/model/port.ts';
import type { Forward, Route } from '../../src/model/route.ts';
import { EVERY_PATH } from '../../src/model/route.ts';
import type { ServerName } from '../../src/model/server-name.ts';
import { makeBackend, PLAIN_SETTINGS } from '../../src/references/targets.ts';
import type { Backend } from './backend.ts';
import type { Reply } from './open-connection.ts';

const TEST_OBJECT = { kind: 'Test', key: 'default/test' };
const ORIGIN = { object: TEST_OBJECT, field: '' };

/** None of nginx's habits. */
export function plainFleet(id: string, http: Partial<HttpSettings> = {}): Fleet {
  return {
    id,
    owner: TEST_OBJECT,
    ipv6: false,
    ipv6Disabled: false,
    telemetry: { errorLog: false },
    http: {
      proxyProtocol: false,
      proxyHeaderSenders: [],
      hasOneLabelWildcards: true,
      forwardedHeaders: { extendsForwardedFor: true, sendsAliases: false },
      droppedHeaders: { prefixes: [], names: [] },
      allowUnderscores: true,
      allowDots: true,
      generateRequestId: false,
      maxConcurrentStreams: 100,
      maxRequestHeaderKb: 60,
      headerTimeoutSeconds: 60,
      idleTimeoutSeconds: 60,
      maxRequestsPerConnection: 0,
      defaultMaxBodyBytes: 0,
      obeysAccelHeaders: false,
      failureStatuses: { timeout: 504, noEndpoint: 503, noBackend: 500, connection: 503 },
      rateLimitStatus: 429,
      namesServer: false,
      compression: [],
      ...http,
    },
  };
}

/** Its table has its name. */
export function httpPort(fleet: string, name: string, bind: number): HttpPort {
  return { kind: 'http', fleet, name, table: name, bind, public: { scheme: 'http', port: 80 }, origin: ORIGIN };
}

export function tlsPort(fleet: string, name: string, bind: number): TlsPort {
  const parameters = { minVersion: '1.2', maxVersion: '1.3' } as const;
  return {
    ...httpPort(fleet, name, bind),
    kind: 'tls',
    public: { scheme: 'https', port: 443 },
    tls: { parameters, http2: true, sessionTickets: false, sessionCache: false },
    refusesOtherNames: false,
    idleSeconds: 60,
  };
}

export function backendAt(id: string, port: number): Backend {
  return makeBackend(id, id, { kind: 'servers', servers: [{ address: '127.0.0.1', port }] }, PLAIN_SETTINGS);
}

export function route(action: Route['action'], more: Partial<Route> = {}): Route {
  return {
    origin: ORIGIN,
    logName: 'test',
    labels: {},
    path: EVERY_PATH,
    when: [],
    action,
    responseHeaders: [],
    ...more,
  };
}

export function forwardTo(backend: Backend, more: Partial<Forward> = {}): Forward {
  const retries = { count: 0, onError: false, onTimeout: false, onStatuses: [], nonIdempotent: false };
  const shares = [{ backend, weight: 1 }];
  return {
    kind: 'forward',
    shares,
    requestHeaders: [],
    readTimeoutSeconds: 60,
    sendTimeoutSeconds: 60,
    retries,
    ...more,
  };
}

export function answer(status: number): Reply {
  return { kind: 'reply', status, cause: 'the test says so' };
}

export interface Supply {
  fleets?: Fleet[];
  ports?: Port[];
  serverNames?: ServerName[];
  hosts?: Host[];
}

/** Whatever is set in `input`, under any key, is in the model. `keyPairs` are by certificate id. */
export function testProducer(graph: Graph, keyPairs: Record<string, { cert: string; key: string }> = {}) {
  const input = graph.input<Supply>('supplies');
  const producer: Producer = {
    fleets: [itemsIn(input, ({ fleets = [] }) => fleets)],
    ports: [itemsIn(input, ({ ports = [] }) => ports)],
    serverNames: [itemsIn(input, ({ serverNames = [] }) => serverNames)],
    hosts: [itemsIn(input, ({ hosts = [] }) => hosts)],
    problems: [],
    certificateOf: (id) => ({ chain: keyPairs[id].cert, key: keyPairs[id].key, names: [], notBefore: 0, notAfter: 0 }),
  };
  return { input, producer };
}
