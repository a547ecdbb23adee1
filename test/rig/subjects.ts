// The controllers that can be put under test. Each serves the IngressClass `nginx` on PROXY's ports.
import { Backend } from './backend.ts';
import { BARRIER, barrier } from './barrier.ts';
import { type Cluster, kubeconfig, startCluster } from './cluster.ts';
import { assertPrivateNetwork, PROXY } from './network.ts';
import { startPods } from './pods.ts';
import { runPortico } from './portico.ts';
import { Program } from './process.ts';
import { envoyPath, toolPath } from './tools.ts';

const TRAEFIK_PROVIDER = '--providers.kubernetesingressnginx';

function portico(flags: string[] = []): Program {
  assertPrivateNetwork();
  return runPortico([
    'up',
    `--kubeconfig=${kubeconfig}`,
    `--envoy=${envoyPath()}`,
    '--ingress-class=nginx',
    '--controller-class=k8s.io/ingress-nginx',
    `--http-port=${PROXY.http}`,
    `--https-port=${PROXY.https}`,
    `--publish-status-address=${PROXY.address}`,
    '--configmap=default/ingress-config',
    '--tcp-services-configmap=default/tcp-services',
    '--udp-services-configmap=default/udp-services',
    '--enable-ssl-passthrough',
    ...flags,
  ]);
}

/** Traefik at its fastest: with status on, it writes five a second, and serves nothing new until they are written. */
function traefikWithoutStatus(flags: string[] = []): Program {
  assertPrivateNetwork();
  const args = [
    '--global.checknewversion=false',
    '--global.sendanonymoususage=false',
    `--entrypoints.web.address=:${PROXY.http}`,
    `--entrypoints.websecure.address=:${PROXY.https}`,
    `${TRAEFIK_PROVIDER}=true`,
    `${TRAEFIK_PROVIDER}.httpentrypoint=web`,
    `${TRAEFIK_PROVIDER}.httpsentrypoint=websecure`,
    `${TRAEFIK_PROVIDER}.allowsnippetannotations=true`,
    '--providers.providersthrottleduration=10ms',
    ...flags,
  ];
  return new Program('traefik', toolPath('traefik'), args, { KUBECONFIG: kubeconfig });
}

function traefik(flags: string[] = []): Program {
  return traefikWithoutStatus([`${TRAEFIK_PROVIDER}.publishstatusaddress=${PROXY.address}`, ...flags]);
}

export const subjects = { portico, traefik, 'traefik-no-status': traefikWithoutStatus };

export interface Stack extends Cluster {
  subject: Program;
}

/** Portico with these flags, unless `$SUBJECT` names a peer to try the same tests on. */
function startSubject(porticoFlags: string[]): Program {
  const name = process.env.SUBJECT ?? 'portico';
  if (name === 'portico') return portico(porticoFlags);
  if (name in subjects) return subjects[name as keyof typeof subjects]();
  throw new Error(`$SUBJECT is ${name}; it must be one of ${Object.keys(subjects).join(', ')}`);
}

/** Starts the cluster, the pods and the subject, and waits until the subject serves. */
export async function startStack(porticoFlags: string[] = [], prepare?: () => Promise<void>): Promise<Stack> {
  const cluster = await startCluster();
  await prepare?.();
  await startPods();
  await new Backend('default', BARRIER).create();
  const subject = startSubject(porticoFlags);
  await barrier({ ms: 60_000, subject });
  return { ...cluster, subject };
}
