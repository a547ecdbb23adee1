// Which `tls` entry of an Ingress a host's certificate comes from, or was meant to.

import { entriesFor } from '../../ingress/hosts/choose-certificate.ts';
import type { HostRule, TlsEntry } from '../../ingress/parse/host-rule.ts';
import { hostRulesIn } from '../../ingress/parse/host-rule.ts';
import { MAIN_FLEET } from '../../model/fleet.ts';
import { HTTPS_PORT } from '../../model/port.ts';
import { serverNameKey } from '../../model/server-name.ts';
import type { Coverage } from '../../references/certificates/key-pair.ts';
import { coverageOf } from '../../references/certificates/key-pair.ts';
import type { Routing } from '../explain/routing.ts';

export function secretMeantFor({ claims, keyPairs }: Routing, host: string): string | undefined {
  const deciding = hostRulesIn(claims.get(host)).find(({ tls, ingress }) => tls && !ingress.isCanary);
  const pairOf = ({ secret }: TlsEntry): Coverage | undefined => {
    const pair = secret === undefined ? undefined : keyPairs.get(secret);
    return pair && coverageOf(pair);
  };
  return deciding && entriesFor(deciding, pairOf).meant?.secret;
}

/** The rule's `tls` entry, if its Secret is the one that the host is served. */
function servedEntryOf({ model }: Routing, { host, tls }: HostRule): TlsEntry | undefined {
  const handshake = model.serverNames.get(
    serverNameKey({ fleet: MAIN_FLEET, port: HTTPS_PORT, name: host }),
  )?.handshake;
  if (!tls || handshake?.kind !== 'terminate') return undefined;
  const entries = 'listed' in tls ? [tls.listed] : tls.candidates;
  return entries.find(({ secret }) => secret === handshake.certificate);
}

/** By Secret: the field of the first entry that names it, for each Secret that one of the Ingress's hosts is served. */
export function servedSecretsOf(routing: Routing, ingress: string): Map<string, string> {
  const fields = new Map<string, string>();
  for (const hostRule of routing.served.get(ingress)?.hostRules ?? []) {
    const { secret, field } = servedEntryOf(routing, hostRule) ?? {};
    if (secret !== undefined && !fields.has(secret)) fields.set(secret, `${field}.secretName`);
  }
  return fields;
}
