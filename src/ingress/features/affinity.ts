import type { Affinity, Condition } from '../../model/route.ts';
import { shortHash } from '../../support/hash.ts';
import { encodePath } from '../../support/url-paths.ts';
import { type Values, valueIn } from '../options/values.ts';
import type { RouteContext } from '../routes/route-context.ts';
import { affinityOptions as options } from './affinity-options.ts';

/** `values` are the cookie settings of the backend, which may be another Ingress's. */
export function affinityOf(
  context: RouteContext,
  values: Values | undefined,
  tracksSide: boolean,
): Affinity | undefined {
  if (!values || !context.annotated(options.affinity)) return undefined;
  const path = valueIn(values, options.path) ?? encodePath(context.entry.path).replaceAll(';', '%3B');
  const attributes = [
    ['Max-Age', valueIn(values, options.maxAge)],
    ['Domain', valueIn(values, options.domain)],
    ['Path', path],
    ['SameSite', valueIn(values, options.sameSite)],
  ].flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${value}`]));
  const namesPod = valueIn(values, options.mode) === 'persistent' || valueIn(values, options.changeOnFailure);
  return {
    mode: namesPod ? 'pod' : 'hash',
    cookie: valueIn(values, options.name),
    attributes: [...attributes, 'HttpOnly'].join('; '),
    secure: valueIn(values, options.secure),
    expiresSeconds: valueIn(values, options.expires),
    spareOldBrowsers: valueIn(values, options.conditionalSameSite),
    tracksSide,
  };
}

/** Ends the affinity cookie on a route with a canary, and names the side that the client was sent to. */
export function affinityTag(place: string): string {
  return shortHash(place).slice(0, 8);
}

export function pinnedTo(affinity: Affinity, tag: string): Condition {
  return { subject: { fact: 'cookie', name: affinity.cookie }, test: { matches: { source: `\\|${tag}$` } } };
}
