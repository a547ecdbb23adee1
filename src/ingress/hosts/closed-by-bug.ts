// What is served in place of an Ingress or a host whose translation has thrown.
import type { Reader } from '../../incremental/reader.ts';
import { covers } from '../../model/certificate.ts';
import { CATCH_ALL, closedRoutes } from '../../model/host.ts';
import type { Ingress } from '../../objects/types.ts';
import { canaryOptions } from '../features/canary.ts';
import { type HostClaim, hostRulesIn, type ParsedIngress } from '../parse/host-rule.ts';
import { type ParseInputs, parseIngress } from '../parse/parse-ingress.ts';
import type { Lookups } from '../routes/context.ts';
import { chooseCertificate } from './choose-certificate.ts';
import type { IngressHost } from './hosts.ts';

/** The Ingress keeps its hosts and paths, so that their requests go to no one else, and refuses them all. */
export function closedIngress(key: string, ingress: Ingress, read: Reader, inputs: ParseInputs): ParsedIngress {
  // Only `canary` is kept: without it a canary would compete with its main Ingress for their paths.
  const canary = `${inputs.controller.annotationsPrefix}/${canaryOptions.canary.annotation}`;
  const annotations = Object.fromEntries(Object.entries(ingress.annotations).filter(([name]) => name === canary));
  const parsed = parseIngress(key, { ...ingress, annotations }, read, inputs);
  parsed.info.closedBecause = "the Ingress is closed by a bug in Portico; see the controller's log";
  return parsed;
}

/** The host's own certificate, or for an alias that of the host behind it. */
function certificateFor(
  name: string,
  claims: readonly HostClaim[],
  read: Reader,
  lookups: Lookups,
): string | undefined {
  const own = chooseCertificate(read, lookups.coverage, hostRulesIn(claims));
  if (own) return own.id;
  const behind = claims.flatMap((claim) => ('hosts' in claim ? claim.hosts : []));
  const ids = behind.flatMap(
    (host) => chooseCertificate(read, lookups.coverage, hostRulesIn(read.get(lookups.claims, host)))?.id ?? [],
  );
  return ids.find((id) => {
    const coverage = read.get(lookups.coverage, id);
    return coverage && 'names' in coverage && covers(coverage, name);
  });
}

/** A host that answers only 503. It keeps its certificate, so that HTTPS clients get as far as that answer. */
export function closedHostWithTls(
  name: string,
  claims: readonly HostClaim[],
  read: Reader,
  lookups: Lookups,
): IngressHost {
  try {
    const certificate = name === CATCH_ALL ? undefined : certificateFor(name, claims, read, lookups);
    return { name, routes: closedRoutes(), handshake: certificate ? { kind: 'terminate', certificate } : undefined };
  } catch {
    // The bug lies in the choice of the certificate, and has been reported. The host must close all the same.
    return { name, routes: closedRoutes() };
  }
}
