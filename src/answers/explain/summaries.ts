// Parts of the model, reduced to what may be shown.

import { isIPv6 } from 'node:net';
import { CORE_RULES_FOLDER } from '../../firewall/includes.ts';
import type { ExternalAuth, RateLimit } from '../../model/access.ts';
import type { Backend, Endpoint } from '../../model/backend.ts';
import { DEFAULT_CERTIFICATE } from '../../model/certificate.ts';
import type { Firewall, RuleSet } from '../../model/firewall.ts';
import type { Model } from '../../model/model.ts';
import { ownerKey } from '../../model/owner.ts';
import type { StreamShare } from '../../model/port.ts';
import { type Problem, severityOf } from '../../model/problem.ts';
import type { Route } from '../../model/route.ts';
import { withoutTokens } from '../../support/tokens.ts';
import { ASSUMED_POD } from './assumed-pods.ts';
import { backendNotes } from './backend-notes.ts';
import type { BackendSummary, CertificateSummary, IdleCanary, ProblemSummary, RuleSummary } from './explanation.ts';

const MATCHES = { exact: 'exact', segments: 'prefix', startsWith: 'prefix', pattern: 'regex' } as const;

export function summariseRule({ origin, written, path }: Route): RuleSummary | undefined {
  if (!origin || !written) return undefined;
  const { object } = origin;
  const ingress = object.kind === 'Ingress' ? object.key : undefined;
  return { ingress, object: ownerKey(object), path: written.path, match: MATCHES[path.kind], service: written.service };
}

export function summariseIdleShare({ idleShare }: Route): IdleCanary | undefined {
  return idleShare && { ingress: idleShare.object.key, cause: idleShare.cause };
}

/** The backend's id, without the suffix for its settings. */
export function nameOfBackend(backend: Backend): string {
  return backend.id.replace(/(:\d+)\/.*|~.*/, '$1');
}

export function endpointsOf(model: Model, { id, target }: Backend): Endpoint[] {
  return target.kind === 'servers' ? target.servers : (model.endpoints.get(id) ?? []);
}

function addressOf({ address, port }: Endpoint): string {
  return isIPv6(address) ? `[${address}]:${port}` : `${address}:${port}`;
}

/** A share without a backend is left out, so the others then come to less than 100%. */
export function summariseShares(model: Model, shares: readonly StreamShare[]): BackendSummary[] {
  const total = shares.reduce((sum, { weight }) => sum + weight, 0);
  return shares.flatMap(({ backend, weight }) => {
    if (!backend) return [];
    const endpoints = endpointsOf(model, backend);
    // The model's own copy lacks a health check that there is no room for.
    const notes = backendNotes(model.backends.get(backend.id) ?? backend, endpoints);
    return {
      name: nameOfBackend(backend),
      percent: Number(((100 * weight) / total).toPrecision(6)),
      canary: backend.labels?.canary !== undefined,
      pods: endpoints[0]?.address === ASSUMED_POD ? undefined : endpoints.map(addressOf),
      ...(notes.length > 0 && { notes }),
    };
  });
}

export function summariseCertificate(model: Model, id: string): CertificateSummary {
  const secret = id === DEFAULT_CERTIFICATE ? undefined : id;
  const served = model.certificates.get(id);
  if (served === undefined || served === 'self-signed') return { secret, source: 'generated', names: [] };
  const fallback = model.certificates.get(DEFAULT_CERTIFICATE);
  const isDefault = typeof fallback === 'object' && fallback.chain === served.chain;
  const expires = new Date(served.notAfter * 1000).toISOString();
  return { secret, source: isDefault ? 'default' : 'secret', names: served.names, expires };
}

export function summariseProblem(problem: Problem): ProblemSummary {
  const { reason, field, message, fix } = problem;
  return { object: ownerKey(problem.object), severity: severityOf(problem), reason, field, message, fix };
}

/** Without the query, which may hold a token. */
export function authUrlOf({ url }: ExternalAuth): string {
  return withoutTokens(url.replace(/\?.*/s, ''));
}

export function describeRate({ buckets }: RateLimit): string {
  return buckets
    .map(({ requests, perSeconds, burst }) => `${requests} requests in ${perSeconds} s, ${burst} at once`)
    .join(' and ');
}

/** The rules may hold secrets, so only their hash tells them apart. */
export function describeFirewall({ ruleSets }: Firewall): string {
  const describe = ({ id, rules, blocks }: RuleSet): string => {
    const loaded = rules.includes(`Include ${CORE_RULES_FOLDER}`) ? ', with the Core Rule Set' : '';
    return `${blocks ? 'blocking' : 'detecting'} rules ${id}${loaded}`;
  };
  return ruleSets.map(describe).join(' and ');
}
