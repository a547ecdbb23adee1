import { DEFAULT_CERTIFICATE } from '../../model/certificate.ts';
import { CATCH_ALL, type Host } from '../../model/host.ts';
import { serverNameOnPort } from '../../model/match.ts';
import type { Model } from '../../model/model.ts';
import { tlsPortOf } from '../explain/matching.ts';
import type { Routing } from '../explain/routing.ts';
import { writtenPathsByHost } from '../ingresses/rules.ts';
import type { Scheme } from './address.ts';
import { MADE_UP, type SkippedRule, targetsOf } from './targets.ts';

const METHODS = ['GET', 'HEAD'] as const;

/** One request to send to both proxies. */
export interface Probe {
  method: (typeof METHODS)[number];
  scheme: Scheme;
  host: string;
  path: string;
  ingress?: string;
  /** How many backends share the route's requests. */
  sides: number;
}

export interface Plan {
  probes: Probe[];
  skipped: SkippedRule[];
}

export function urlOf({ scheme, host, path }: Probe): string {
  return `${scheme}://${host}${path}`;
}

function nameFor({ name }: Host): string {
  return name === CATCH_ALL ? `${MADE_UP}.invalid` : name.replace('*', MADE_UP);
}

/** Every host is served over TLS, but clients can use that only with a certificate that somebody chose. */
function hasTls(model: Model, name: string): boolean {
  const port = tlsPortOf(model);
  if (serverNameOnPort(model, port, name)) return true;
  return !port.refusesOtherNames && model.certificates.get(DEFAULT_CERTIFICATE) !== 'self-signed';
}

/** A GET and a HEAD for each rule of these hosts, and for a path that none of a host's rules has. */
export function planProbes(
  routing: Pick<Routing, 'model' | 'served'>,
  hosts: readonly Host[],
  schemes: readonly Scheme[],
): Plan {
  const plan: Plan = { probes: [], skipped: [] };
  const written = writtenPathsByHost(routing);
  for (const host of hosts.toSorted((left, right) => (left.name < right.name ? -1 : 1))) {
    const name = nameFor(host);
    const offered = schemes.filter((scheme) => scheme === 'http' || hasTls(routing.model, name));
    const ways = offered.flatMap((scheme) => METHODS.map((method) => ({ method, scheme, host: name })));
    for (const target of targetsOf(routing.model, host, written.get(host.name))) {
      if ('reason' in target) {
        plan.skipped.push(target);
      } else {
        const { sample: path, ingress, sides } = target;
        plan.probes.push(...ways.map((way) => ({ ...way, path, ingress, sides })));
      }
    }
  }
  return plan;
}
