// A host's check of client certificates. The model has it as copies of all routes, and a policy as one field.

import { clientCertificateOptions as options } from '../../../ingress/features/client-certificates.ts';
import { referenceKey } from '../../../ingress/options/object-references.ts';
import { given, valueIn } from '../../../ingress/options/values.ts';
import type { HeaderEdit } from '../../../model/headers.ts';
import type { Route } from '../../../model/route.ts';
import type { PolicyField } from '../../../objects/route-policy/schema.ts';
import { equal } from '../../../support/equal.ts';
import type { RuleSource, SourceHost } from './draft.ts';
import { asReference } from './values.ts';

const MODE_NAMES = { on: undefined, off: undefined, optional: 'Optional', optional_no_ca: 'Unverified' } as const;

const VERIFIED = { connection: 'verified' };

function asksForCertificates({ host }: SourceHost): boolean {
  return host.routes.some(({ when }) => equal(when[0], VERIFIED));
}

export function clientCertificateOf(source: RuleSource): PolicyField<'clientCertificate'> | undefined {
  const owner = source.ingresses.find(({ values }) => given(values, options.secret));
  if (!owner || !asksForCertificates(source)) return undefined;
  const { values } = owner;
  const annotations = source.objects.ingresses.get(owner.key)?.annotations;
  const [depth, page] = [valueIn(values, options.depth), valueIn(values, options.errorPage)];
  return {
    caSecretRef: asReference(source, referenceKey(values, given(values, options.secret) ?? '')),
    mode: MODE_NAMES[valueIn(values, options.verify)],
    maxIntermediates: depth > 1 ? depth : undefined,
    subjectMatches: annotations?.[`${values.prefix}/${options.subject.annotation}`]?.trim() || undefined,
    sendsCertificate: valueIn(values, options.passOn) || undefined,
    failureRedirect: page?.startsWith('http') ? page : undefined,
    admitsPlainHTTP: true,
  };
}

function withoutCertificateHeaders(route: Route): Route {
  const { access, action } = route;
  const others = (edits: readonly HeaderEdit[]): HeaderEdit[] => {
    const told = new Set(['verify', 'subject-dn', 'issuer-dn', 'cert'].map((part) => `ssl-client-${part}`));
    // Only the first edit of each is the check's own.
    return edits.filter(({ name }) => !told.delete(name));
  };
  const external = access?.external && { ...access.external, headers: others(access.external.headers) };
  return {
    ...route,
    access: external ? { ...access, external } : access,
    action: action.kind === 'forward' ? { ...action, requestHeaders: others(action.requestHeaders) } : action,
  };
}

/** The routes that a client with a wanted certificate meets. */
export function routesBehindCheck(source: SourceHost): Route[] {
  const { routes } = source.host;
  if (!asksForCertificates(source)) return routes;
  const owner = source.ingresses.find(({ values }) => given(values, options.secret));
  const subject = owner && valueIn(owner.values, options.subject);
  const gateLength = 1 + (subject ? 1 + subject.constraints.length : 0);
  return routes
    .filter(({ when }) => equal(when[0], VERIFIED) && when.length >= gateLength)
    .map((route) => withoutCertificateHeaders({ ...route, when: route.when.slice(gateLength) }));
}
