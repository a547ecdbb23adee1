import type { Affinity } from '../../model/route.ts';
import { cookieAttributes } from '../../route-parts/affinity.ts';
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
  const attributes = cookieAttributes({
    maxAge: valueIn(values, options.maxAge),
    domain: valueIn(values, options.domain),
    path,
    sameSite: valueIn(values, options.sameSite),
  });
  const namesPod = valueIn(values, options.mode) === 'persistent' || valueIn(values, options.changeOnFailure);
  return {
    mode: namesPod ? 'pod' : 'hash',
    cookie: valueIn(values, options.name),
    attributes,
    secure: valueIn(values, options.secure),
    expiresSeconds: valueIn(values, options.expires),
    spareOldBrowsers: valueIn(values, options.conditionalSameSite),
    tracksSide,
  };
}
