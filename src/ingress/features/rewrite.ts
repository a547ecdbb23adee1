import { type HeaderEdit, setHeader } from '../../model/headers.ts';
import type { Reply, Rewrite } from '../../model/route.ts';
import type { Text } from '../../model/text.ts';
import { reply } from '../../route-parts/replies.ts';
import { escapedInQuery } from '../../route-parts/url-text.ts';
import { encodePath } from '../../support/url-paths.ts';
import { annotation, setting } from '../options/option.ts';
import { boolean, matching } from '../options/parsers.ts';
import { given, valueIn } from '../options/values.ts';
import { DEFAULT_BACKEND_FIELD, type IngressInfo, type PathRule } from '../parse/host-rule.ts';
import type { RouteContext } from '../routes/route-context.ts';
import { splitTemplate, template } from '../variables/template.ts';
import { hasQuery, isAbsoluteUrl, withQuery, withSetQuery } from '../variables/url-text.ts';

export const rewriteOptions = {
  useRegex: annotation('use-regex', {
    parse: boolean,
    default: 'false',
    scope: 'host',
    help: 'Makes every path of the host, from any Ingress, a regex that ignores case and is anchored at its start.',
    differs: 'A regex with no RE2 equivalent is reported and not served.',
  }),
  target: annotation('rewrite-target', {
    parse: matching(/^[\w.~/:${}-]{1,2000}$/, 'a path of letters, digits, -._~/: and variables', '/$2'),
    risk: 'Medium',
    help: 'Replaces the whole path, with `$1` to `$9` filled in, and turns on `use-regex`. A URL redirects.',
  }),
  forwardedPrefix: annotation('x-forwarded-prefix', {
    parse: template,
    risk: 'Medium',
    help: 'Sent as X-Forwarded-Prefix on the routes that `rewrite-target` rewrites.',
  }),
  trailingSlashRedirect: setting('trailing-slash-redirect', {
    parse: boolean,
    default: 'true',
    help: '`/foo` is redirected to a path `/foo/`. With `false`, a Prefix `/foo/` serves it, as the specification says.',
    differs: 'Only Portico has this key.',
  }),
};

/** Whether `rewrite-target` applies to the rule. As in ingress-nginx, it does not if it equals the path. */
export function rewrites(ingress: IngressInfo | undefined, rule: PathRule | undefined): boolean {
  const target = ingress && given(ingress.values, rewriteOptions.target);
  return target !== undefined && rule !== undefined && rule.field !== DEFAULT_BACKEND_FIELD && target !== rule.path;
}

export function asksForRegexes(ingress: IngressInfo, rule: PathRule): boolean {
  return valueIn(ingress.values, rewriteOptions.useRegex) || rewrites(ingress, rule);
}

export function rewriteTo(target: Text): Rewrite {
  const [first] = target;
  const rooted = typeof first === 'string' && !first.startsWith('/') ? ['/', ...target] : target;
  const path = rooted.map((part) => (typeof part === 'string' ? part.replace(/[^?%]+/g, encodePath) : part));
  if (path.some((part) => typeof part !== 'string' && part.fact === 'rawUri'))
    return { path: escapedInQuery(path), dropQuery: true };
  return hasQuery(path)
    ? { path: withQuery(escapedInQuery(path)), dropQuery: true }
    : { path: path.length > 0 ? path : ['/'] };
}

export type RewriteOutcome = { redirect: Reply } | { rewrite?: Rewrite; headers: HeaderEdit[] };

/** Applies `rewrite-target`. `query` is the value of `$args`, if a snippet has set it. */
export function buildRewrite(context: RouteContext, query?: Text): RewriteOutcome {
  if (!rewrites(context.ingress, context.entry.rule)) return { headers: [] };
  const target = context.use(rewriteOptions.target, (text) => withSetQuery(context.text(splitTemplate(text)), query));
  if (!target) return { headers: [] };
  if (isAbsoluteUrl(target)) {
    return { redirect: reply(302, 'rewrite-target is a URL', { location: withQuery(target) }) };
  }
  const prefix = context.use(rewriteOptions.forwardedPrefix, (parts) => context.text(parts));
  return { rewrite: rewriteTo(target), headers: prefix ? [setHeader('x-forwarded-prefix', ...prefix)] : [] };
}
