// A cluster with the Gateway `edge`, and the two subjects that can serve it.
import { join } from 'node:path';
import { DRAIN_SECONDS, envoyArguments } from '../../src/launch/envoy-process.ts';
import { nodeClusterOf } from '../../src/xds/identity.ts';
import { apply, call, type Manifest } from '../../test/rig/api.ts';
import { kubeconfig } from '../../test/rig/cluster.ts';
import { writeFolder } from '../../test/rig/files.ts';
import { definitionOf, installGatewayApi } from '../../test/rig/gateway-crds.ts';
import {
  FROM_ALL,
  gateway,
  gatewayClass,
  listener,
  parentRef,
  routeObject,
  ruleTo,
} from '../../test/rig/gateway-objects.ts';
import { PROXY } from '../../test/rig/network.ts';
import { runPortico } from '../../test/rig/portico.ts';
import { Program } from '../../test/rig/process.ts';
import { envoyPath, toolPath } from '../../test/rig/tools.ts';
import { inParallel, until } from '../../test/rig/wait.ts';
import { createService, NAMESPACES, startEmptyCluster } from './population.ts';
import { progress, upTo } from './report.ts';
import { assertMemoryLeft } from './usage.ts';

export const ADS_ADDRESS = '127.0.0.1:18000';
export const EDGE_ADMIN_PORT = 19901;
/** Where the Ingresses' own Envoy listens. */
export const MAIN_PROXY = { ...PROXY, http: 28080, https: 28443 };

export const EDGE = gateway('edge', [listener('http', 'HTTP', PROXY.http, FROM_ALL)], {
  allowedListeners: { namespaces: { from: 'All' } },
});

export async function startGatewayCluster(): Promise<void> {
  await startEmptyCluster();
  await installGatewayApi();
  // Traefik reads this kind at its older version.
  await apply(definitionOf({ kind: 'ReferenceGrant', plural: 'referencegrants' }, { v1: true, v1beta1: true }));
  await until(60_000, () => call('GET', '/apis/gateway.networking.k8s.io/v1beta1/referencegrants'));
  await apply(EDGE);
}

/** Without a host, it is for every host of its listener. */
export function routeTo(key: string, service: string, host?: string, path = '/'): Manifest {
  const short = { parents: [parentRef('default/edge')], rules: [ruleTo(service, path)] };
  return routeObject('HTTPRoute', key, { ...short, hostnames: host ? [host] : undefined });
}

export const routeUrlOf = (index: number): string => `http://app-${index}.scale.test/app`;

/**
 * Adds the HTTPRoutes numbered from `from` up to `to`, each with its own host, Service and two pods. They take
 * only `/app`, so a route without hostnames changes every one of these hosts.
 */
export async function populateRoutes(from: number, to: number): Promise<void> {
  progress(`Growing the cluster to ${to} HTTPRoutes`);
  await inParallel(8, upTo(to, from), async (index) => {
    if (index % 1000 === 0) assertMemoryLeft();
    const [namespace, name] = [`team-${index % NAMESPACES}`, `app-${index}`];
    await createService(namespace, name, 2);
    await apply(routeTo(`${namespace}/${name}`, name, `${name}.scale.test`, '/app'));
  });
}

/** `fleet` is a Gateway's key, or absent for the Ingresses' Envoy. */
export async function startEnvoyOf(fleet?: string): Promise<Program> {
  const flags = fleet ? ['--for-gateway', `--admin-port=${EDGE_ADMIN_PORT}`] : [];
  const bootstrap = runPortico(['bootstrap', `--ads-address=${ADS_ADDRESS}`, ...flags]);
  await bootstrap.exited;
  const bootstrapPath = join(writeFolder({ 'envoy.yaml': bootstrap.stdout() }), 'envoy.yaml');
  const args = envoyArguments({ bootstrapPath, concurrency: 2, drainSeconds: DRAIN_SECONDS.fcds, logLevel: 'warn' });
  return new Program('envoy', envoyPath(), [...args, '--service-cluster', nodeClusterOf(fleet)]);
}

export async function startController(): Promise<Program> {
  await apply(gatewayClass());
  return runPortico([
    'serve',
    `--kubeconfig=${kubeconfig}`,
    `--ads-address=${ADS_ADDRESS}`,
    '--gateway-api',
    '--controller-class=k8s.io/ingress-nginx',
    '--configmap=default/ingress-config',
    `--http-port=${MAIN_PROXY.http}`,
    `--https-port=${MAIN_PROXY.https}`,
  ]);
}

async function startTraefik(): Promise<Program> {
  await apply(gatewayClass('portico', 'traefik.io/gateway-controller'));
  const args = [
    '--global.checknewversion=false',
    '--global.sendanonymoususage=false',
    `--entrypoints.web.address=:${PROXY.http}`,
    '--providers.kubernetesgateway=true',
    '--providers.providersthrottleduration=10ms',
  ];
  return new Program('traefik', toolPath('traefik'), args, { KUBECONFIG: kubeconfig });
}

/** Each gives its programs, the controller first. */
export const GATEWAY_SUBJECTS = {
  portico: (): Promise<Program[]> => Promise.all([startController(), startEnvoyOf('default/edge')]),
  traefik: async (): Promise<Program[]> => [await startTraefik()],
};

export type GatewaySubject = keyof typeof GATEWAY_SUBJECTS;
