// The list of all options, from which parsing and the reference pages work. Each is declared in its file in features/.

import { accessOptions } from './features/access.ts';
import { accessLogOptions } from './features/access-log.ts';
import { affinityOptions } from './features/affinity-options.ts';
import { aliasOptions } from './features/aliases.ts';
import { backendTlsOptions } from './features/backend-tls.ts';
import { balancingOptions } from './features/balancing.ts';
import { basicAuthOptions } from './features/basic-auth.ts';
import { bodyOptions } from './features/body.ts';
import { canaryOptions } from './features/canary.ts';
import { clientAddressOptions } from './features/client-address.ts';
import { clientCertificateOptions } from './features/client-certificates.ts';
import { compressionOptions } from './features/compression.ts';
import { connectionOptions } from './features/connections.ts';
import { corsOptions } from './features/cors.ts';
import { ejectionOptions } from './features/ejection.ts';
import { errorPageOptions } from './features/error-pages.ts';
import { externalAuthOptions } from './features/external-auth-options.ts';
import { firewallOptions } from './features/firewall.ts';
import { headerOptions } from './features/headers.ts';
import { ignoredOptions } from './features/ignored.ts';
import { mirrorOptions } from './features/mirror.ts';
import { policyOptions } from './features/policy.ts';
import { rateLimitOptions } from './features/rate-limit.ts';
import { redirectOptions } from './features/redirects.ts';
import { responseRewriteOptions } from './features/response-rewrites.ts';
import { rewriteOptions } from './features/rewrite.ts';
import { snippetOptions } from './features/snippets.ts';
import { sourceRangeOptions } from './features/source-ranges.ts';
import { timeoutOptions } from './features/timeouts.ts';
import { tlsOptions } from './features/tls.ts';
import { tracingOptions } from './features/tracing.ts';
import { upstreamOptions } from './features/upstream.ts';
import type { Option } from './options/option.ts';
import { given, type Values } from './options/values.ts';
import type { IngressInfo } from './parse/host-rule.ts';
import { mightGuard } from './snippets/kinds.ts';

const topic = (title: string, ...groups: Record<string, Option<unknown>>[]): [string, Option<unknown>[]] => [
  title,
  groups.flatMap((group) => Object.values(group)),
];

/** Every annotation and ConfigMap key, under the headings of the reference pages. */
export const TOPICS: ReadonlyMap<string, Option<unknown>[]> = new Map([
  topic('Paths and hosts', rewriteOptions, aliasOptions),
  topic('Redirects', redirectOptions),
  topic('Canaries', canaryOptions),
  topic('Balancing and affinity', balancingOptions, affinityOptions),
  topic('Backends', upstreamOptions, ejectionOptions, backendTlsOptions),
  topic('Timeouts and retries', timeoutOptions),
  topic('Bodies', bodyOptions, compressionOptions),
  topic('Client address', clientAddressOptions),
  topic('Address lists and rate limits', sourceRangeOptions, rateLimitOptions),
  topic('The firewall', firewallOptions),
  topic('Authentication', basicAuthOptions, externalAuthOptions, accessOptions),
  topic('Client certificates', clientCertificateOptions),
  topic('TLS', tlsOptions),
  topic('CORS', corsOptions),
  topic('Headers', headerOptions, responseRewriteOptions),
  topic('Error pages and mirrors', errorPageOptions, mirrorOptions),
  topic('Connections', connectionOptions),
  topic('Logs and traces', accessLogOptions, tracingOptions),
  topic('Snippets and policy', snippetOptions, policyOptions),
  ['Ignored or refused', ignoredOptions],
]);

function byName(place: 'annotation' | 'setting'): ReadonlyMap<string, Option<unknown>> {
  const options = [...TOPICS.values()].flat();
  return new Map(options.flatMap((option) => (option[place] === undefined ? [] : [[option[place], option]])));
}

export const ANNOTATIONS = byName('annotation');
export const SETTINGS = byName('setting');

const ACCESS_CONTROLS: Option<unknown>[] = [
  sourceRangeOptions.allow,
  sourceRangeOptions.allowOld,
  sourceRangeOptions.deny,
  basicAuthOptions.type,
  basicAuthOptions.secret,
  externalAuthOptions.url,
  clientCertificateOptions.secret,
];

/** Whether the annotations restrict access: by address, password, external auth, client certificate or snippet. */
export function hasGuard(values: Values): boolean {
  const hasControl = ACCESS_CONTROLS.some((option) => given(values, option) !== undefined);
  return hasControl || mightGuard(given(values, snippetOptions.configuration) ?? []);
}

/** Whether the Ingress refuses some requests that another route would serve. */
export function isGuarded({ values, closedBecause, policies }: IngressInfo): boolean {
  return closedBecause !== undefined || policies !== undefined || hasGuard(values);
}
