import type { Replacement, ResponseRewrites } from '../../model/route.ts';
import { ValueError } from '../../references/value-error.ts';
import { annotation, type Parser } from '../options/option.ts';
import { matching } from '../options/parsers.ts';
import type { RouteContext } from '../routes/route-context.ts';
import { splitTemplate, withoutCaptures } from '../variables/template.ts';
import { absolute } from './redirects.ts';

const replacement: Parser<Replacement | 'off'> = (text) => {
  if (text === 'off') return text;
  const [, from, to] = /^([\w./:-][\w.~/:-]*) +([\w.~/:-]+)$/.exec(text) ?? [];
  if (from === undefined || to === undefined) {
    throw new ValueError('is not two plain words', 'Write "FROM TO", or off.');
  }
  return { from, to };
};

const common = { default: 'off', setting: true, risk: 'Medium' } as const;

export const responseRewriteOptions = {
  from: annotation('proxy-redirect-from', {
    ...common,
    parse: matching(/^[\w./:?&=,-][\w.~/:?&=,-]*$/, 'a plain URL prefix', 'http://app.internal/'),
    help: "A prefix to replace in the backend's Location and Refresh.",
  }),
  to: annotation('proxy-redirect-to', {
    ...common,
    parse: matching(/^[\w.~/:?&=,${}-]+$/, 'a URL prefix', 'https://app.example.com/'),
    help: 'What replaces it.',
    differs: 'Variables such as `$host` are accepted.',
  }),
  cookieDomain: annotation('proxy-cookie-domain', {
    ...common,
    parse: replacement,
    help: "`FROM TO` replaces the Domain of the backend's cookies.",
  }),
  cookiePath: annotation('proxy-cookie-path', {
    ...common,
    parse: replacement,
    help: "`FROM TO` replaces a prefix of the Path of the backend's cookies.",
  }),
};

const options = responseRewriteOptions;

export function responseRewritesOf(context: RouteContext): ResponseRewrites | undefined {
  const rewrites: ResponseRewrites = {};
  const from = context.value(options.from);
  if (from !== 'off' && from !== 'default' && context.value(options.to) !== 'off') {
    const to = context.use(options.to, (text) => absolute(context, withoutCaptures(context.text(splitTemplate(text)))));
    if (to) rewrites.location = { from, to };
  }
  const [domain, path] = [context.value(options.cookieDomain), context.value(options.cookiePath)];
  if (domain !== 'off') rewrites.cookieDomain = domain;
  if (path !== 'off') rewrites.cookiePath = path;
  return Object.keys(rewrites).length > 0 ? rewrites : undefined;
}
