// A Gateway that uses each field of Envoy's API which no Ingress does.

import { authority, podCertificate } from '../../rig/certificates.ts';
import {
  backendRef,
  caConfigMap,
  coreRef,
  filter,
  gateway,
  listener,
  routeObject,
  ruleTo,
  terminating,
} from '../../rig/gateway-objects.ts';
import { tlsSecretObject } from '../../rig/objects.ts';

export type GatewayPorts = Record<'gatewayTls' | 'gatewayTcp' | 'gatewayUdp', number>;

const split = (...services: string[]) => ({ backendRefs: services.map((name) => backendRef(name)) });

export function gatewayManifests(ports: GatewayPorts): object[] {
  const validation = { mode: 'AllowValidOnly', caCertificateRefs: [coreRef('ConfigMap', 'edge-ca')] };
  const mirror = filter('RequestMirror', { backendRef: { ...coreRef('Service', 'next'), port: 80 }, percent: 10 });
  const listeners = [
    listener('https', 'HTTPS', ports.gatewayTls, { hostname: '*.edge.test', ...terminating('edge') }),
    listener('tcp', 'TCP', ports.gatewayTcp),
    listener('udp', 'UDP', ports.gatewayUdp),
  ];
  return [
    tlsSecretObject('default', 'edge', podCertificate()),
    caConfigMap('edge-ca', authority('pods').cert),
    gateway('edge', listeners, { tls: { frontend: { default: { validation } } } }),
    routeObject('HTTPRoute', 'web', {
      parents: 'edge',
      rules: [ruleTo('app', '/', { ...split('app', 'missing'), filters: [mirror] })],
    }),
    routeObject('TCPRoute', 'tcp', { parents: 'edge', rules: [split('app', 'next')] }),
    routeObject('UDPRoute', 'udp', { parents: 'edge', rules: [split('datagrams', 'missing')] }),
  ];
}
