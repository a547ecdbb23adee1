import { CATCH_ALL, DEFAULT_CERTIFICATE, type Host } from '../../model/host.ts';
import type { Model } from '../../model/model.ts';
import type { Route } from '../../model/route.ts';
import { namedHandshake } from '../explain/handshake.ts';
import { edgeOf, isAbout, matchesPath, routesByRule } from '../explain/matching.ts';
import { normalisePath } from '../explain/normalise-path.ts';
import { parseQuestion } from '../explain/question.ts';
import { summariseRule } from '../explain/summaries.ts';
import { TracedRequest } from '../explain/traced-request.ts';
import type { Scheme } from './address.ts';
import { samplesOf } from './sample-text.ts';

/** Stands for any name under a wildcard, and for a path that no rule names. Logs show where it comes from. */
const MADE_UP = 'portico-compare';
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

export interface SkippedRule {
  host: string;
  path: string;
  ingress: string;
  reason: string;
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

function* candidatesFor({ path }: Route): Generator<string> {
  if (path.kind === 'pattern') {
    yield* samplesOf(path.pattern.source);
    return;
  }
  yield path.path;
  if (path.kind !== 'exact') yield `${path.path.replace(/\/$/, '')}/${MADE_UP}`;
}

/** The routes of each of the host's rules. An alias by pattern repeats another host's, and is left out. */
function rulesOf(host: Host): Route[][] {
  const isBuiltIn = ({ origin }: Route): boolean => origin.ingress === '' && host.name === CATCH_ALL;
  const isAlias = ({ when }: Route): boolean =>
    host.name === CATCH_ALL && when.some((condition) => isAbout('host', condition));
  return routesByRule(host.routes.filter((route) => !isBuiltIn(route) && !isAlias(route)));
}

/** A path that the rule of `route` takes, and no earlier one of `rivals`. */
function pathFor(model: Model, route: Route, rivals: Route[]): string | undefined {
  for (const candidate of candidatesFor(route)) {
    const normalised = normalisePath(candidate);
    if ('fault' in normalised) continue;
    const { path } = normalised;
    const request = new TracedRequest(parseQuestion({ url: MADE_UP }), path, edgeOf(model));
    const matches = (other: Route): boolean =>
      matchesPath(other.path, path) &&
      other.when.every((condition) => !isAbout('path', condition) || request.meets(condition, other));
    if (matches(route) && rivals.find(matches) === route) return path;
  }
  return undefined;
}

/** Every host is served over TLS, but clients can use that only with a certificate that somebody chose. */
function hasTls(model: Model, name: string): boolean {
  if (namedHandshake(model, name)) return true;
  return !edgeOf(model).rejectUnknownNames && model.certificates.get(DEFAULT_CERTIFICATE) !== 'self-signed';
}

function planHost(model: Model, host: Host, schemes: readonly Scheme[], plan: Plan): void {
  const name = nameFor(host);
  const rules = rulesOf(host);
  // A rule's last route is the one without conditions on anything but the path.
  const plainest = rules.flatMap((routes) => routes.slice(-1));
  const rivals = plainest.filter((route) => route.origin.service !== '');
  for (const [at, route] of plainest.entries()) {
    const rule = summariseRule(route);
    const path = pathFor(model, route, rule?.service ? rivals : [...rivals, route]);
    if (path === undefined) {
      const reason = 'no path was found that this rule takes';
      if (rule?.service) plan.skipped.push({ host: host.name, path: rule.path, ingress: rule.ingress, reason });
      continue;
    }
    const sides = Math.max(...(rules[at] ?? []).map(({ action }) => ('shares' in action ? action.shares.length : 1)));
    for (const scheme of schemes.filter((scheme) => scheme === 'http' || hasTls(model, name))) {
      plan.probes.push(
        ...METHODS.map((method) => ({ method, scheme, host: name, path, ingress: rule?.ingress, sides })),
      );
    }
  }
}

/** A GET and a HEAD for each rule of these hosts, and for a path that none of a host's rules has. */
export function planProbes(model: Model, hosts: readonly Host[], schemes: readonly Scheme[]): Plan {
  const plan: Plan = { probes: [], skipped: [] };
  const byName = hosts.toSorted((left, right) => (left.name < right.name ? -1 : 1));
  for (const host of byName) planHost(model, host, schemes, plan);
  return plan;
}
