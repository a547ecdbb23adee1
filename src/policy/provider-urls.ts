// The URLs of an issuer of tokens. Whoever answers there decides who is let in, so its certificate is always verified.
import type { RemoteUrl } from '../model/identity.ts';
import { urlText } from '../objects/route-policy/identity.ts';
import { readAuthorities } from '../references/certificates/pem.ts';
import { PUBLIC_AUTHORITIES } from '../references/certificates/public-authorities.ts';
import { makeBackend, placeOf } from '../references/targets.ts';
import { ValueError } from '../references/value-error.ts';
import { AUTH_SETTINGS } from '../route-parts/external-auth.ts';
import { type ContentsReference, fromContents, type PolicyReading } from './reading.ts';
import { destinationOfUrl, serviceInHostName } from './urls.ts';

const ISSUER_SETTINGS = { ...AUTH_SETTINGS, role: 'issuer' } as const;

export interface Authorities {
  /** The object that holds them. */
  source: string;
  pem: string;
}

export function authoritiesIn(reading: PolicyReading, reference: ContentsReference): Authorities {
  return fromContents(reading, reference, (data, source) => ({ source, pem: readAuthorities(data) }));
}

/** Throws for a URL that Envoy would refuse. */
export function checkedUrl(written: string): URL {
  const url = urlText().safeParse(written).success && URL.canParse(written) ? new URL(written) : undefined;
  if (url && !url.username && !url.password && /^([-a-z\d.]+|\[.*\])$/.test(url.hostname)) return url;
  throw new ValueError('is not a URL with a plain host', 'Write it like https://id.example.com/path.');
}

export function remoteUrlOf(reading: PolicyReading, written: string, authorities?: Authorities): RemoteUrl {
  const { href: url, hostname } = checkedUrl(written);
  const { backend } = destinationOfUrl(reading, url, ISSUER_SETTINGS);
  const { label, target, settings } = backend;
  if (!settings.tls) {
    if (reading.references.options.fromFiles || serviceInHostName(hostname, reading.clusterDomain)) {
      return { url, backend };
    }
    throw new ValueError('is plain HTTP, and names no Service', 'Use https, or a host like NAME.NAMESPACE.svc.');
  }
  const verify = { ca: authorities?.pem ?? PUBLIC_AUTHORITIES, name: hostname.replace(/^\[|[\].]$/g, '') };
  const verifying = { ...settings, tls: { ...settings.tls, verify } };
  // Without the source in its id, one tenant's CA would be trusted for another's requests to the same host.
  return { url, backend: makeBackend(placeOf(backend), label, target, verifying, authorities?.source) };
}
