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
import { namingPolicies, policyObject } from '../../rig/route-policies.ts';
import { Issuer } from '../../rig/tokens.ts';
import { clientSecretObject } from '../sign-in/session.ts';

export type GatewayPorts = Record<'gatewayTls' | 'gatewayTcp' | 'gatewayUdp', number>;

const split = (...services: string[]) => ({ backendRefs: services.map((name) => backendRef(name)) });

function identityPolicies(): object[] {
  const issuer = new Issuer('https://127.0.0.1:1');
  const [authorizationEndpoint, tokenEndpoint, endSessionEndpoint, jwksURI] = ['a', 'b', 'c', 'd'].map(
    (path) => `${issuer.name}/${path}`,
  );
  const caCertificateRef = { kind: 'ConfigMap', name: 'edge-ca' };
  const provider = {
    issuer: issuer.name,
    authorizationEndpoint,
    tokenEndpoint,
    endSessionEndpoint,
    jwksURI,
    caCertificateRef,
  };
  const oidc = { provider, clientID: 'shop', clientSecret: { name: 'oidc' } };
  const extractFrom = { headers: [{ name: 'x-jwt', valuePrefix: 'jwt=' }], cookies: ['jwt'], params: ['jwt'] };
  return [
    clientSecretObject('oidc'),
    policyObject('sign-in', {
      jwt: { providers: [issuer.provider({ extractFrom })], optional: true },
      oidc: { ...oidc, requiredClaims: [{ name: 'email' }], resources: [issuer.name], cookieDomain: 'edge.test' },
    }),
    policyObject('forwarding', { oidc: { ...oidc, forwardAccessToken: true } }),
  ];
}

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
      rules: [
        ruleTo('app', '/', { ...split('app', 'missing'), filters: [mirror] }),
        ruleTo('app', '/signed-in', namingPolicies('sign-in')),
        ruleTo('app', '/forwarding', namingPolicies('forwarding')),
      ],
    }),
    ...identityPolicies(),
    routeObject('TCPRoute', 'tcp', { parents: 'edge', rules: [split('app', 'next')] }),
    routeObject('UDPRoute', 'udp', { parents: 'edge', rules: [split('datagrams', 'missing')] }),
  ];
}
