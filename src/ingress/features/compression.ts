import type { Compression } from '../../model/http-settings.ts';
import { ValueError } from '../../references/value-error.ts';
import type { Pattern } from '../../regex/pattern.ts';
import { type Option, type Parser, setting } from '../options/option.ts';
import { boolean, integer, listOf, matching, regex } from '../options/parsers.ts';
import { type Values, valueIn } from '../options/values.ts';
import type { Context } from '../routes/context.ts';

const types = listOf(matching(/^(\*|[\w.+-]+\/[\w.+-]+)$/, 'a content type', 'text/css'), /\s/);

/** What nginx means by `msie6`, but for its exception of Windows XP SP2. */
const OLD_EXPLORERS = 'MSIE [4-6]\\.';

const agents: Parser<Pattern> = (text) => {
  const { pattern, constraints } = regex(text === 'msie6' ? OLD_EXPLORERS : text, { ignoreCase: true });
  if (constraints.length > 0) throw new ValueError('uses a look-around', 'Rewrite it without one.');
  return pattern;
};

const COMMON_TYPES = [
  'application/atom+xml application/javascript application/x-javascript application/json application/rss+xml',
  'application/vnd.ms-fontobject application/x-font-ttf application/x-web-app-manifest+json application/xhtml+xml',
  'application/xml font/opentype image/svg+xml image/x-icon text/css text/javascript text/plain text/x-component',
].join(' ');

export const compressionOptions = {
  gzip: setting('use-gzip', { parse: boolean, default: 'false', help: 'Compresses responses with gzip.' }),
  gzipLevel: setting('gzip-level', { parse: integer(1, 9), default: '1', help: 'From 1 to 9.' }),
  gzipMinLength: setting('gzip-min-length', {
    parse: integer(),
    default: '256',
    help: 'The smallest response, in bytes.',
  }),
  gzipTypes: setting('gzip-types', {
    parse: types,
    default: COMMON_TYPES,
    help: 'Content types besides HTML, or `*`.',
  }),
  gzipDisable: setting('gzip-disable', {
    parse: agents,
    help: 'A regex for the User-Agent of clients that get no gzip, or `msie6`.',
  }),
  brotli: setting('enable-brotli', { parse: boolean, default: 'false', help: 'Compresses responses with brotli.' }),
  brotliLevel: setting('brotli-level', { parse: integer(0, 11), default: '4', help: 'From 0 to 11.' }),
  brotliMinLength: setting('brotli-min-length', {
    parse: integer(),
    default: '20',
    help: 'The smallest response, in bytes.',
  }),
  brotliTypes: setting('brotli-types', {
    parse: types,
    default: COMMON_TYPES,
    help: 'Content types besides HTML, or `*`.',
  }),
};

const options = compressionOptions;

const ENCODINGS = [
  ['br', options.brotli, options.brotliLevel, options.brotliMinLength, options.brotliTypes],
  ['gzip', options.gzip, options.gzipLevel, options.gzipMinLength, options.gzipTypes],
] as const;

export function compressionOf(settings: Values): Compression[] {
  return ENCODINGS.filter(([, enabled]) => valueIn(settings, enabled)).map(
    ([encoding, , level, minLength, listed]) => ({
      encoding,
      level: valueIn(settings, level),
      minBytes: valueIn(settings, minLength),
      contentTypes: [...new Set(['text/html', ...valueIn(settings, listed)])],
      unlessAgent: encoding === 'gzip' ? valueIn(settings, options.gzipDisable) : undefined,
    }),
  );
}

/** nginx's own defaults. They hold while `use-gzip` is off, since ingress-nginx then sets nothing. */
const NGINX_GZIP: Compression = { encoding: 'gzip', level: 1, minBytes: 20, contentTypes: [] };

/** For a route whose snippets say something about gzip. */
export function routeCompressionOf(context: Context): Compression | undefined {
  const own = [options.gzip, options.gzipLevel, options.gzipMinLength, options.gzipTypes];
  if (!context.overlay || own.every((option: Option<unknown>) => context.overlaid(option) === undefined))
    return undefined;
  if (!context.value(options.gzip)) return undefined;
  const base = compressionOf(context.env.settings).find(({ encoding }) => encoding === 'gzip') ?? NGINX_GZIP;
  return {
    ...base,
    level: context.overlaid(options.gzipLevel) ?? base.level,
    minBytes: context.overlaid(options.gzipMinLength) ?? base.minBytes,
    contentTypes: [...new Set(['text/html', ...(context.overlaid(options.gzipTypes) ?? base.contentTypes)])],
  };
}
