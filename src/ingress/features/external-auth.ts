import type { ExternalAuth } from '../../model/access.ts';
import { type HeaderEdit, setHeader } from '../../model/headers.ts';
import type { Condition, Reply } from '../../model/route.ts';
import { literalOf, type Text } from '../../model/text.ts';
import { ValueError } from '../../references/value-error.ts';
import { ALWAYS, OVER_HTTP } from '../../route-parts/conditions.ts';
import { AUTH_SETTINGS, copyingFromAuth, describingRequest } from '../../route-parts/external-auth.ts';
import { editableRequestHeader } from '../../route-parts/header-names.ts';
import { Context } from '../routes/context.ts';
import type { RouteContext } from '../routes/route-context.ts';
import { resolveDestination, type ServiceUrl } from '../routes/urls.ts';
import { runSnippet } from '../snippets/run.ts';
import { splitTemplate, withoutCaptures } from '../variables/template.ts';
import { externalAuthOptions as options } from './external-auth-options.ts';
import { headersFromConfigMap } from './headers.ts';
import { absolute } from './redirects.ts';

/**
 * For the requests that meet `when`: the auth service is called, or `auth-snippet` refuses them, or with neither admits
 * them.
 */
export interface AuthVariant {
  when: readonly Condition[];
  external?: ExternalAuth;
  refusal?: Reply;
}

export interface ExternalAuthPlan {
  variants: AuthVariant[];
  signIn?: Text;
  /** Copies `auth-response-headers` from the auth service's answer to the request for the backend. */
  requestHeaders: HeaderEdit[];
}

function subrequestHeaders(context: RouteContext, owner: Context): HeaderEdit[] {
  const redirect = owner.use(options.requestRedirect, (parts) => withoutCaptures(context.text(parts)));
  const withMethod = [setHeader('x-original-uri', { fact: 'rawUri' }), setHeader('x-scheme', { fact: 'scheme' })];
  return [
    ...describingRequest(owner.value(options.method) ? withMethod : undefined, redirect),
    setHeader('x-sent-from', 'nginx-ingress-controller'),
    ...headersFromConfigMap(owner, options.extraHeaders, (value) =>
      withoutCaptures(context.text(splitTemplate(value))),
    ),
  ];
}

function signInOf(context: RouteContext, owner: Context): Text | undefined {
  return owner.use(options.signIn, (url): Text => {
    const parameter = owner.value(options.signInParameter);
    const [, query] = url.split('?');
    const location = absolute(context, withoutCaptures(context.text(splitTemplate(url))));
    if (new URLSearchParams(query).get(parameter)) return location;
    const wayBack: Text = [{ fact: 'scheme' }, '://', { fact: 'authority' }, { fact: 'escapedUri' }];
    return [...location, `${query === undefined ? '?' : '&'}${parameter}=`, ...wayBack];
  });
}

function cacheOf(context: RouteContext, owner: Context, url: ServiceUrl): ExternalAuth['cache'] {
  const key = owner.use(options.cacheKey, (parts) => withoutCaptures(context.text(parts)));
  const route = JSON.stringify([context.host.ruleName, context.ingress?.key, context.entry.path, url.text]);
  return key && { key: [route, { fact: 'host' }, ' ', ...key], secondsByStatus: owner.value(options.cacheDuration) };
}

function callsTo(context: RouteContext, owner: Context, url: ServiceUrl, headers: HeaderEdit[]): AuthVariant[] {
  const call = (secure: boolean): ExternalAuth => ({
    url: url.text,
    ...resolveDestination(context, url, { secure, owner, option: options.url, settings: AUTH_SETTINGS }),
    method: owner.value(options.method) ?? 'GET',
    headers,
    alwaysSetCookies: owner.value(options.alwaysSetCookie),
    cache: cacheOf(context, owner, url),
  });
  const overHttp = url.scheme === 'client' ? [{ when: [OVER_HTTP], external: call(false) }] : [];
  return [...overHttp, { when: ALWAYS, external: call(url.scheme !== 'http') }];
}

const SPELLINGS_OF_HOST = ['host', 'authority', 'publicAuthority'];

/** Where the URL's host varies, Envoy connects to whatever the Host header says, so a snippet cannot change that. */
function hostHeader(context: RouteContext, url: ServiceUrl, authority: Text): HeaderEdit[] {
  if (literalOf(context.text(url.host)) !== undefined) return [setHeader('host', ...authority)];
  if (authority.every((part) => typeof part !== 'string' && SPELLINGS_OF_HOST.includes(part.fact))) return [];
  throw new ValueError('has a host that varies, and auth-snippet sets another Host', 'Write the host itself.');
}

/** An Ingress with `auth-url` takes none of the `global-auth-*` keys, and one without takes only those. */
function ownerFor(context: RouteContext): Context | undefined {
  if (context.annotated(options.url)) return new Context({ ...context.env, inherits: false }, context.ingress);
  return context.value(options.enableGlobal) ? new Context(context.env) : undefined;
}

/** `callerHeaders` tell the auth service about the client's certificate. */
export function planExternalAuth(
  context: RouteContext,
  callerHeaders: readonly HeaderEdit[],
): ExternalAuthPlan | undefined {
  const owner = ownerFor(context);
  return owner?.use(options.url, (url) => {
    const headers = [...subrequestHeaders(context, owner), ...callerHeaders];
    const outcomes = runSnippet(context, owner, options.snippet, 'subrequest');
    const variants = outcomes.flatMap(({ when, reply, effects }): AuthVariant[] => {
      if (reply?.status && reply.status < 300) return [{ when }];
      if (reply) {
        return [{ when, refusal: { ...reply, status: [401, 403].includes(reply.status) ? reply.status : 500 } }];
      }
      const host = effects.authority ? hostHeader(context, url, effects.authority) : [];
      const all = [...headers, ...effects.requestHeaders, ...host];
      return callsTo(context, owner, url, all).map((call) => ({ ...call, when: [...when, ...call.when] }));
    });
    const names = owner.use(options.responseHeaders, (list) => list.map(editableRequestHeader)) ?? [];
    const requestHeaders = names.map(copyingFromAuth);
    return { variants, signIn: signInOf(context, owner), requestHeaders };
  });
}
