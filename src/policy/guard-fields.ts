// The fields of a policy that decide who is let in, as the model's parts.
import type { BasicAuth, Cidr, ExternalAuth, RateLimit } from '../model/access.ts';
import type { ClientCa } from '../model/certificate.ts';
import type { HeaderEdit } from '../model/headers.ts';
import type { ClientSource } from '../model/route.ts';
import type { Text } from '../model/text.ts';
import { secondsOfDuration } from '../objects/gateway-api/durations.ts';
import { objectKey } from '../objects/keys.ts';
import type { PolicyField } from '../objects/route-policy/schema.ts';
import { passwordFileKey } from '../references/password-files.ts';
import { ValueError } from '../references/value-error.ts';
import { certificateGates, clientCaIn, type Gate } from '../route-parts/client-certificates.ts';
import { AUTH_SETTINGS, copyingFromAuth, describingRequest } from '../route-parts/external-auth.ts';
import { editableRequestHeader } from '../route-parts/header-names.ts';
import { escapedInQuery } from '../route-parts/url-text.ts';
import { shortHash } from '../support/hash.ts';
import { fromField, fromItems, namedSecret, type PolicyReading, withinSecret } from './reading.ts';
import { parseTemplate } from './templates.ts';
import { destinationOfUrl } from './urls.ts';
import { headerEditsIn, rangesIn, runnableRegex } from './values.ts';

export const PERIOD_SECONDS = { Second: 1, Minute: 60, Hour: 3600 };
export const PASSWORD_FORMATS = { Htpasswd: 'auth-file', KeyPerUser: 'auth-map' } as const;
const CERTIFICATE_MODES = { Required: 'required', Optional: 'optional', Unverified: 'unverified' } as const;

function addresses(lists: PolicyField<'addresses'>): { block?: Cidr[]; deny?: Cidr[]; allow?: Cidr[] } {
  if (Object.keys(lists).length === 0) throw new ValueError('lists no address', 'Add allow, deny or block.');
  return {
    block: fromField(lists, 'block', rangesIn),
    deny: fromField(lists, 'deny', rangesIn),
    allow: fromField(lists, 'allow', rangesIn),
  };
}

function basicAuth(auth: PolicyField<'basicAuth'>, reading: PolicyReading): BasicAuth {
  const { format = 'Htpasswd', realm = '' } = auth;
  fromField(auth, 'realm', (text) => parseTemplate(text.replaceAll('%', ''), { use: 'header' }));
  const passwordFile = fromField(auth, 'secretRef', (named) => {
    const { key } = namedSecret(reading, named);
    const passwords = reading.read.require(
      reading.references.passwordFiles,
      passwordFileKey(key, PASSWORD_FORMATS[format]),
    );
    if ('file' in passwords) return passwords.file;
    const fix = 'Store an htpasswd file within the limits under the key auth, or set the format KeyPerUser.';
    throw new ValueError(`names the Secret ${key}, which ${passwords.fault}`, fix);
  });
  return { realm, passwordFile };
}

function answerCache(cache: NonNullable<PolicyField<'externalAuth'>['cache']>): ExternalAuth['cache'] {
  const key = fromField(cache, 'key', (text) => parseTemplate(text, { use: 'header' }));
  const lifetimes = cache.lifetimes.map(({ status = 'any', duration }) => [status, secondsOfDuration(duration)]);
  return { key: [{ fact: 'host' }, ' ', ...key], secondsByStatus: Object.fromEntries(lifetimes) };
}

export interface AuthService {
  /** Its cache's key does not yet tell the routes apart. */
  external: ExternalAuth;
  signIn?: Text;
  /** For the request to the backend. */
  copies: HeaderEdit[];
}

function externalAuth(auth: PolicyField<'externalAuth'>, reading: PolicyReading): AuthService {
  const { backend, host, uri } = fromField(auth, 'url', (url) => destinationOfUrl(reading, url, AUTH_SETTINGS));
  const changes = fromField(auth, 'requestHeaders', (list) => headerEditsIn(list, { setsHost: true })) ?? [];
  const copied = fromField(auth, 'copiedHeaders', (names) =>
    fromItems(names, (name) => editableRequestHeader(name.toLowerCase())),
  );
  return {
    external: {
      url: auth.url,
      backend,
      method: auth.method ?? 'GET',
      authority: [host],
      uri,
      headers: [...describingRequest(), ...changes],
      alwaysSetCookies: auth.setsCookiesOnErrors ?? false,
      cache: fromField(auth, 'cache', answerCache),
    },
    signIn: fromField(auth, 'signInURL', (url) => escapedInQuery(parseTemplate(url, { use: 'header' }))),
    copies: copied?.map(copyingFromAuth) ?? [],
  };
}

function clientCertificate(
  check: PolicyField<'clientCertificate'>,
  reading: PolicyReading,
): { ca: ClientCa; gates: Gate[] } {
  const ca = fromField(check, 'caSecretRef', (named) => {
    const { key, data } = namedSecret(reading, named);
    return withinSecret(key, () => clientCaIn(key, data, check.maxIntermediates ?? 1));
  });
  const gates = certificateGates(ca, {
    mode: CERTIFICATE_MODES[check.mode ?? 'Required'],
    subject: fromField(check, 'subjectMatches', runnableRegex),
    subjectField: "the policy's subjectMatches",
    failureRedirect: check.failureRedirect,
    sendsCertificate: check.sendsCertificate ?? false,
    admitsPlainHttp: check.admitsPlainHTTP ?? false,
  });
  return { ca, gates };
}

/** The status is the fleet's. */
function rateLimit(limit: PolicyField<'rateLimit'>, { namespace, name }: PolicyReading): Omit<RateLimit, 'status'> {
  const buckets = limit.limits.map(({ requests, per, burst = requests }) => ({
    requests,
    perSeconds: PERIOD_SECONDS[per],
    burst,
  }));
  return {
    // A host has one set of buckets for each key, so other limits in the same group need another.
    key: `${objectKey(namespace, limit.group ?? name)} ${shortHash(JSON.stringify(buckets))}`,
    buckets,
    exempt: fromField(limit, 'exempt', rangesIn) ?? [],
  };
}

function clientAddress(source: PolicyField<'clientAddress'>): ClientSource {
  const header = (source.header ?? 'x-forwarded-for').toLowerCase();
  if (header.startsWith('x-portico-')) throw new ValueError("names a header of the proxy's own", 'Name another.');
  return { proxies: fromField(source, 'trustedProxies', rangesIn), header, recursive: !source.onlyLastEntry };
}

export const GUARD_BUILDERS = {
  addresses,
  basicAuth,
  externalAuth,
  admit: (admit: PolicyField<'admit'>) => admit,
  clientCertificate,
  rateLimit,
  clientAddress,
  headerNames: (names: PolicyField<'headerNames'>) => (names === 'AllowAny' ? 'any' : 'underscores'),
};
