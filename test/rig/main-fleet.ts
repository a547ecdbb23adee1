// Hand-made models of the main fleet, with both its ports.

import { Graph } from '../../src/incremental/graph.ts';
import { assembleModel } from '../../src/model/assemble.ts';
import { DEFAULT_CERTIFICATE } from '../../src/model/certificate.ts';
import { MAIN_FLEET } from '../../src/model/fleet.ts';
import { CATCH_ALL, SHARED_TABLE } from '../../src/model/host.ts';
import type { HttpSettings } from '../../src/model/http-settings.ts';
import type { Model } from '../../src/model/model.ts';
import { HTTP_PORT, HTTPS_PORT } from '../../src/model/port.ts';
import type { Route } from '../../src/model/route.ts';
import type { Handshake } from '../../src/model/server-name.ts';
import { answer, httpPort, plainFleet, route, testProducer, tlsPort } from './producer.ts';

export interface MainFleet {
  /** By name. A 404 is added to each. */
  hosts: Record<string, Route[]>;
  handshakes?: Record<string, Handshake>;
  http?: Partial<HttpSettings>;
}

const KEY_PAIRS = Object.fromEntries([DEFAULT_CERTIFICATE, 'a', 'b'].map((id) => [id, { cert: id, key: id }]));

/** No backend of pods has a ready one. */
export function mainFleetModel({ hosts, handshakes = {}, http }: MainFleet): Model {
  const graph = new Graph();
  const { input, producer } = testProducer(graph, KEY_PAIRS);
  const model = assembleModel(graph, () => [], producer);
  const [fleet, table] = [MAIN_FLEET, SHARED_TABLE];
  const defaultHandshake = { kind: 'terminate', certificate: DEFAULT_CERTIFICATE } as const;
  input.set('all', {
    fleets: [plainFleet(fleet, http)],
    ports: [
      { ...httpPort(fleet, HTTP_PORT, 80), table },
      { ...tlsPort(fleet, HTTPS_PORT, 443), table, defaultHandshake },
    ],
    serverNames: Object.entries(handshakes).map(([name, handshake]) => ({ fleet, port: HTTPS_PORT, name, handshake })),
    hosts: Object.entries({ [CATCH_ALL]: [], ...hosts }).map(([name, routes]) => ({
      fleet,
      table,
      name,
      routes: [...routes, route(answer(404))],
    })),
  });
  graph.settle();
  return model;
}
