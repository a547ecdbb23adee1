// The rows of TLSRoutes, TCPRoutes and UDPRoutes, whose traffic has no paths.

import { summariseShares } from '../answers/explain/summaries.ts';
import type { GatewayPort } from '../answers/gateways/ports.ts';
import { CATCH_ALL } from '../model/host.ts';
import { isStreamPort, type StreamShare } from '../model/port.ts';
import { type Handshake, streamOf } from '../model/server-name.ts';
import { listenerTlsOf } from './certificate-rows.ts';
import { type ShownBackend, withFewPods } from './route-cases.ts';
import { countProblems, type ProblemsOf, type RowFrame, shownHost } from './route-rows.ts';

export interface StreamRoute {
  gatewayPort: GatewayPort;
  /** A server name, or `CATCH_ALL`. */
  name: string;
  handshake?: Handshake;
  shares: readonly StreamShare[];
}

export interface StreamRow extends RowFrame {
  stream: string;
  /** Such as `TCPRoute data/postgres`. Absent where a listener has no route, or no certificate. */
  object?: string;
  backends: ShownBackend[];
  /** The part of the traffic whose backend cannot be used. */
  refusedPercent: number;
}

export function streamRoutesOn(gatewayPort: GatewayPort): StreamRoute[] {
  const { port, handshakes } = gatewayPort;
  if (isStreamPort(port)) return [{ gatewayPort, name: CATCH_ALL, shares: port.shares }];
  return [...handshakes].flatMap(([name, handshake]) => {
    const shares = streamOf(handshake);
    return shares ? { gatewayPort, name, handshake, shares } : [];
  });
}

export function streamRowOf(route: StreamRoute, now: number, problemsOf: ProblemsOf): StreamRow {
  const { gatewayPort, name, handshake, shares } = route;
  const { model, port, number, streamOwnerOf } = gatewayPort;
  const object = streamOwnerOf(name);
  const backends = summariseShares(model, shares).map(withFewPods);
  const served = backends.reduce((sum, { percent }) => sum + percent, 0);
  return {
    host: shownHost(name),
    gateway: port.fleet,
    port: number,
    ...(object && listenerTlsOf(model, handshake, name, now)),
    stream: port.kind.toUpperCase(),
    object,
    ...countProblems(object ? problemsOf(object) : []),
    backends,
    refusedPercent:
      shares.length > 0 && shares.every(({ backend }) => backend) ? 0 : Number((100 - served).toPrecision(6)),
  };
}
