import { backendsOfHost } from '../model/assemble.ts';
import type { Host } from '../model/host.ts';
import type { Model } from '../model/model.ts';
import type { Problem } from '../model/problem.ts';
import { backendsOf, type Route } from '../model/route.ts';
import { RESOURCE_KINDS, type ResourceKind, type Resources } from '../xds/resource.ts';
import type { Rejection } from '../xds/server.ts';
import { caSecret, certificateSecret } from './names.ts';

function secretNamesOf({ handshake }: Host): string[] {
  if (handshake?.kind !== 'terminate') return [];
  const certificate = certificateSecret(handshake.certificate);
  return handshake.clientCa ? [certificate, caSecret(handshake.clientCa.id)] : [certificate];
}

function routesUsing(host: Host, { kind, name }: Rejection): Route[] {
  if (kind === 'secrets') return secretNamesOf(host).includes(name) ? host.routes : [];
  if (kind !== 'clusters' && kind !== 'endpoints') return [];
  const routes = host.routes.filter((route) => backendsOf(route).some(({ id }) => id === name));
  const isPassedThrough = routes.length === 0 && backendsOfHost(host).some(({ id }) => id === name);
  return isPassedThrough ? host.routes : routes;
}

/** Listeners and extensions belong to no one Ingress. Rejections are rare, so the others are searched for. */
function ingressesOf(model: Model, rejection: Rejection): Set<string> {
  const routes =
    rejection.kind === 'scopes'
      ? (model.hosts.get(rejection.name)?.routes ?? [])
      : [...model.hosts.values()].flatMap((host) => routesUsing(host, rejection));
  return new Set(routes.flatMap(({ origin }) => (origin.ingress ? [`${origin.namespace}/${origin.ingress}`] : [])));
}

const SUBJECTS: Record<ResourceKind, string> = {
  scopes: 'the routes of the host',
  clusters: 'the backend',
  endpoints: 'the addresses of the backend',
  secrets: 'the',
  extensions: 'the settings',
  chains: 'the filter chain',
  listeners: 'the listener',
};

function problemsOf(model: Model, rejection: Rejection): Problem[] {
  const { kind, name, reason } = rejection;
  const message = `Envoy rejected ${SUBJECTS[kind]} ${name}, and keeps what it had before: ${reason.replace(/\.$/, '')}.`;
  return [...ingressesOf(model, rejection)].map((key) => ({
    object: { kind: 'Ingress', key },
    field: '',
    reason: 'RejectedByProxy',
    message,
    fix: 'Undo the last change, and report this as a bug in Portico.',
  }));
}

/** Returns a function that tells a rejection to the Ingresses that it harms, until the resource changes. */
export function reportRejections(model: Model, resources: Resources): (rejection: Rejection) => void {
  const reported = new Set<string>();
  for (const kind of RESOURCE_KINDS) {
    resources[kind].onChange((name) => {
      if (reported.size > 0 && reported.delete(`${kind} ${name}`)) model.lateProblems.set(`${kind} ${name}`, undefined);
    });
  }
  return (rejection) => {
    const key = `${rejection.kind} ${rejection.name}`;
    if (reported.has(key)) return;
    reported.add(key);
    model.lateProblems.set(key, { problems: problemsOf(model, rejection) });
  };
}
