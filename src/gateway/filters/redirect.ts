import type { PathMatch, Reply } from '../../model/route.ts';
import type { Text } from '../../model/text.ts';
import type { RequestRedirect } from '../../objects/gateway-api/types.ts';
import { equal } from '../../support/equal.ts';
import { type RuleContext, unknownValue } from '../routes/context.ts';
import { modifiedPath } from './paths.ts';

const USUAL_PORTS = { http: 80, https: 443 };
const STATUSES = ['301', '302', '303', '307', '308'];

export interface RedirectFilter {
  reply: Reply;
  /** It sends the client to the same URL with TLS, which gives nothing away. */
  onlySecures: boolean;
}

/** For a redirect that keeps the path. */
export function withoutFinalSlash(reply: Reply): Reply {
  const location = reply.location?.map((part) =>
    equal(part, { fact: 'rawUri' }) ? ({ fact: 'trimmedUri' } as const) : part,
  );
  return { ...reply, location };
}

export function redirectOf(
  redirect: RequestRedirect,
  match: PathMatch,
  { address, gateway, lookups }: RuleContext,
  field: string,
): RedirectFilter {
  const { scheme = address.scheme, hostname, path, statusCode: status } = redirect;
  if (scheme !== 'http' && scheme !== 'https') throw unknownValue(`${field}.scheme`, scheme, Object.keys(USUAL_PORTS));
  if (!STATUSES.includes(String(status))) throw unknownValue(`${field}.statusCode`, String(status), STATUSES);
  const port = redirect.port ?? (redirect.scheme ? USUAL_PORTS[scheme] : address.port);
  const portPart = port === USUAL_PORTS[scheme] ? [] : [`:${port}`];
  const uri: Text = path
    ? [...modifiedPath(path, match, `${field}.path`), { fact: 'queryMark' }, { fact: 'query' }]
    : [{ fact: 'rawUri' }];
  // The main fleet may be behind a proxy that names the client's host in a header.
  const fact = gateway === lookups.options.sharedGateway ? 'publicHost' : 'host';
  const location: Text = [`${scheme}://`, hostname ?? { fact }, ...portPart, ...uri];
  const onlySecures = scheme === 'https' && address.scheme === 'http' && !hostname && !path;
  return { reply: { kind: 'reply', status, cause: 'a RequestRedirect filter', location }, onlySecures };
}
