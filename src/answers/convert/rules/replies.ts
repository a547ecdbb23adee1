// An answer by the proxy itself: a RequestRedirect filter where that says the same, and otherwise the policy's `respond`.

import type { PathMatch, Reply } from '../../../model/route.ts';
import type { RequestRedirect } from '../../../objects/gateway-api/types.ts';
import { spellTemplate } from '../../../policy/templates.ts';
import type { Behaviour, RuleSource } from './draft.ts';
import { asTemplate } from './values.ts';

const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

/** Of a Location as a policy's template. Its groups are the scheme, a fixed host, the port and the rest. */
const LOCATION =
  /^(?:(?:(https?)|%\{scheme\}):\/\/(?:([a-z0-9.-]+)|%\{(?:publicHost|host|authority)\})(?::(\d+))?)?(.*)$/;
const FIXED_PATH = /^(\/[\w./~-]*)?(%\{queryMark\}%\{query\})?$/;

interface StandardRedirect {
  redirect: RequestRedirect;
  dropsFinalSlash: boolean;
  /** The filter keeps the request's query, leaves out a usual port, and knows one way to take the request's host. */
  isExact: boolean;
}

function standardRedirectOf(
  { status: statusCode, location, body }: Reply,
  match: PathMatch,
): StandardRedirect | undefined {
  const template =
    location && !body && REDIRECT_STATUSES.includes(statusCode) ? spellTemplate(location, match) : undefined;
  if (!template) return undefined;
  const [, scheme, hostname, port, rest = ''] = LOCATION.exec(template) ?? [];
  const redirect = { scheme, hostname, port: port ? Number(port) : undefined, statusCode };
  const isSameHost =
    (hostname !== undefined || template.includes('://%{publicHost}')) && port !== '80' && port !== '443';
  if (rest === '%{rawUri}' || rest === '%{trimmedUri}') {
    return { redirect, dropsFinalSlash: rest === '%{trimmedUri}', isExact: isSameHost };
  }
  const fixed = FIXED_PATH.exec(rest);
  if (!fixed) return undefined;
  const [, replaceFullPath = '/', query] = fixed;
  const path = { type: 'ReplaceFullPath', replaceFullPath };
  return {
    redirect: { ...redirect, path },
    dropsFinalSlash: false,
    isExact: isSameHost && rest[0] === '/' && query !== undefined,
  };
}

export function replyBehaviourOf({ isStandardOnly }: RuleSource, reply: Reply, path: PathMatch): Behaviour {
  const standard = standardRedirectOf(reply, path);
  if (standard && (standard.isExact || isStandardOnly)) {
    const { redirect, dropsFinalSlash } = standard;
    const policy = redirect.path ? {} : { redirectsDropFinalSlash: dropsFinalSlash };
    return { filters: [{ type: 'RequestRedirect', requestRedirect: redirect }], backendRefs: [], policy };
  }
  const respond = {
    status: reply.status,
    location: reply.location && asTemplate(reply.location, path, 'the target of its redirect'),
    body: reply.body && asTemplate(reply.body, path, 'the text that it answers'),
  };
  return { filters: [], backendRefs: [], policy: { respond } };
}
