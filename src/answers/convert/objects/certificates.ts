// Which names need a listener of their own for their certificate.

import { DEFAULT_CERTIFICATE } from '../../../model/certificate.ts';
import { CATCH_ALL, spellHostName } from '../../../model/host.ts';
import { anyDepthWildcardsOver, wildcardOver } from '../../../model/match.ts';
import type { Handshake } from '../../../model/server-name.ts';
import { objectKey, splitKey } from '../../../objects/keys.ts';
import type { ReadonlyObjects } from '../../../objects/objects.ts';
import type { SourceHost } from '../rules/draft.ts';
import { certManagerAnnotationsOf } from './annotations.ts';
import { nameFrom } from './manifests.ts';

/** The names that one Secret serves. cert-manager issues it for the listeners of one object, so they stay together. */
export interface CertificateUse {
  /** The Secret's, or for the default certificate that of the one host. */
  key: string;
  isDefault: boolean;
  hostnames: string[];
  annotations: Record<string, string>;
}

export function certificateUsesOf(
  hosts: readonly SourceHost[],
  handshakeOf: (name: string) => Handshake | undefined,
  objects: ReadonlyObjects,
): CertificateUse[] {
  const certificateOf = (name: string | undefined): string | undefined => {
    const handshake = name === undefined ? undefined : handshakeOf(name);
    return handshake?.kind === 'terminate' ? handshake.certificate : undefined;
  };
  const isSecret = (id: string | undefined): id is string => id !== undefined && id !== DEFAULT_CERTIFICATE;
  const uses = new Map<string, CertificateUse>();
  for (const { host, ingresses } of hosts) {
    const { name } = host;
    const [own, above] = [certificateOf(name), name.startsWith('*') ? undefined : certificateOf(wildcardOver(name))];
    const asksToIssue = ingresses
      .flatMap(({ key }) => objects.ingresses.get(key) ?? [])
      .filter(({ namespace, tls }) => tls.some(({ secretName = '' }) => objectKey(namespace, secretName) === own));
    if (name === CATCH_ALL || handshakeOf(name)?.kind === 'passthrough') continue;
    if (isSecret(above) && (own ?? above) === above) continue;
    if (isSecret(own)) {
      const use = uses.get(own) ?? { key: own, isDefault: false, hostnames: [], annotations: {} };
      use.hostnames.push(name);
      uses.set(own, { ...use, annotations: { ...certManagerAnnotationsOf(asksToIssue), ...use.annotations } });
      continue;
    }
    // A listener's wildcard spans any number of labels, so it would take this name too.
    const wider = anyDepthWildcardsOver(name)
      .map(spellHostName)
      .filter((wildcard) => wildcard !== name);
    if (!wider.some((wildcard) => isSecret(certificateOf(wildcard)))) continue;
    const key = objectKey(splitKey(ingresses[0].key)[0], nameFrom(name));
    uses.set(`default ${key}`, { key, isDefault: true, hostnames: [name], annotations: {} });
  }
  return [...uses.values()];
}
