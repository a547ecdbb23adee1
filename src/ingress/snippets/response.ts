// The directives that change the backend's redirects, cookies, content type and body.

import type { CookieFlags, ResponseChanges, TextRule } from '../../model/response-changes.ts';
import { literalOf, type Text } from '../../model/text.ts';
import { ValueError } from '../../references/value-error.ts';
import { luaPattern } from '../../regex/lua-pattern.ts';
import type { Pattern } from '../../regex/pattern.ts';
import { quote } from '../../regex/tokens.ts';
import { unlessEmpty } from '../../support/unless-empty.ts';
import { absolute } from '../features/redirects.ts';
import { headerValue, matching, onOff, regex, usingRegex } from '../options/parsers.ts';
import type { RouteContext } from '../routes/route-context.ts';
import { requestCaptures } from '../variables/conditions.ts';
import { resolve, splitTemplate, type VariableScope } from '../variables/template.ts';
import type { Pass } from './proxy-pass.ts';

/** A block that has a directive of its own inherits none of that name. */
export interface ResponseEffects extends Pick<ResponseChanges, 'cookieDomains' | 'cookiePaths' | 'cookieFlags'> {
  redirects?: (TextRule | 'default')[];
  /** Empty for `off`. */
  charset?: string;
  charsetTypes?: string[];
  overridesCharset?: boolean;
  substitutions?: { from: Text; to: Text }[];
  substitutesOnce?: boolean;
  substitutedTypes?: string[];
  keepsLastModified?: boolean;
}

const MAX_RULES = 32;

function adding<T>(list: readonly T[] | undefined, item: T): T[] {
  if (list && list.length >= MAX_RULES) throw new ValueError(`is one of more than ${MAX_RULES}`, '');
  return [...(list ?? []), item];
}

/**
 * Resolves text for a response. Throws if it uses a value that is gone by then, such as a group of the path's regex.
 */
export function keptForResponse(written: string, scope: VariableScope): Text {
  const text = resolve(splitTemplate(written), scope);
  const isLost = (part: Text[number]): boolean =>
    typeof part !== 'string' &&
    (part.fact === 'capture' ? part.of.fact !== 'responseHeader' : part.fact === 'authHeader');
  if (text.some(isLost)) throw new ValueError("uses a group of a regex or an auth service's header", '');
  return text;
}

function patternOf(pcre: string, ignoreCase: boolean): { pattern: Pattern; groups: VariableScope['defined'] } {
  const translation = regex(pcre, { ignoreCase });
  if (translation.constraints.length > 0) throw new ValueError('uses a look-around', '');
  usingRegex(() => luaPattern(translation.pattern));
  return { pattern: translation.pattern, groups: requestCaptures({ fact: 'responseHeader', name: '' }, translation) };
}

function ruleOf([from = '', to]: (string | undefined)[], scope: VariableScope): TextRule {
  if (to === undefined) throw new ValueError('has no replacement', '');
  const [, sign, pcre = ''] = /^(~\*?)?(.*)$/s.exec(from) ?? [];
  if (!sign) return { prefix: keptForResponse(from, scope), to: keptForResponse(headerValue(to), scope) };
  const { pattern, groups } = patternOf(pcre, sign === '~*');
  return { pattern, to: keptForResponse(headerValue(to), { ...scope, defined: { ...scope.defined, ...groups } }) };
}

/** A domain is matched whole, in any case, and keeps its first dot, if it has one. */
function domainRuleOf([from = '', to]: string[], scope: VariableScope): TextRule {
  if (from.startsWith('~')) return ruleOf([`~*${from.slice(1)}`, to], scope);
  const domain = literalOf(keptForResponse(from, scope));
  if (domain === undefined) throw new ValueError('looks for a domain that varies', '');
  return ruleOf([`~*^(\\.?)${quote(domain.replace(/^\./, ''))}$`, to?.replace(/^\.?/, () => '$1')], scope);
}

/** In the order in which nginx adds them. */
const FLAGS: Record<string, [attribute: string, spelling: string]> = {
  secure: ['secure', 'Secure'],
  nosecure: ['secure', ''],
  httponly: ['httponly', 'HttpOnly'],
  nohttponly: ['httponly', ''],
  'samesite=strict': ['samesite', 'SameSite=Strict'],
  'samesite=lax': ['samesite', 'SameSite=Lax'],
  'samesite=none': ['samesite', 'SameSite=None'],
  nosamesite: ['samesite', ''],
};

function cookieFlagsOf([cookie = '', ...written]: string[], scope: VariableScope): CookieFlags {
  const words = [cookie.startsWith('~') ? '' : cookie, ...written].map((word) =>
    literalOf(keptForResponse(word, scope)),
  );
  if (words.includes(undefined)) throw new ValueError('has a name or a flag that varies', '');
  const [name = '', ...flags] = words.map((word) => String(word).toLowerCase());
  const chosen = Object.entries(FLAGS).flatMap(([flag, meaning]) => (flags.includes(flag) ? [meaning] : []));
  return {
    name: patternOf(cookie.startsWith('~') ? cookie.slice(1) : `^${quote(name)}$`, true).pattern,
    attributes: chosen
      .filter(([attribute], at) => chosen[at - 1]?.[0] !== attribute)
      .map(([attribute, spelling]) => ({ name: attribute, spelling })),
  };
}

const CHARSET_TYPES = ['text/xml', 'text/plain', 'text/vnd.wap.wml', 'application/javascript', 'application/rss+xml'];
const charsetName = matching(/^[\w.:-]{1,40}$/, 'the name of a charset', 'utf-8');

const withHtml = (types: readonly string[] = []): string[] => ['text/html', ...types.map((type) => type.toLowerCase())];
const isOff = (args: string[]): boolean => args.join(' ') === 'off';

export const RESPONSE_DIRECTIVES: Record<
  string,
  (effects: ResponseEffects, args: string[], scope: VariableScope) => void
> = {
  proxy_redirect(effects, args, scope) {
    const isDefault = args.join(' ') === 'default';
    effects.redirects = isOff(args) ? [] : adding(effects.redirects, isDefault ? 'default' : ruleOf(args, scope));
  },
  proxy_cookie_domain(effects, args, scope) {
    effects.cookieDomains = isOff(args) ? [] : adding(effects.cookieDomains, domainRuleOf(args, scope));
  },
  proxy_cookie_path(effects, args, scope) {
    effects.cookiePaths = isOff(args) ? [] : adding(effects.cookiePaths, ruleOf(args, scope));
  },
  proxy_cookie_flags(effects, args, scope) {
    effects.cookieFlags = isOff(args) ? [] : adding(effects.cookieFlags, cookieFlagsOf(args, scope));
  },
  charset(effects, args, scope) {
    effects.charset = isOff(args) ? '' : charsetName(literalOf(keptForResponse(args[0] ?? '', scope)) ?? '');
  },
  charset_types(effects, types) {
    effects.charsetTypes = types;
  },
  override_charset(effects, [word = '']) {
    effects.overridesCharset = onOff(word);
  },
  sub_filter(effects, [from = '', to], scope) {
    if (from === '' || to === undefined) throw new ValueError('lacks a text or its replacement', '');
    const rule = { from: keptForResponse(from, scope), to: keptForResponse(to, scope) };
    effects.substitutions = adding(effects.substitutions, rule);
  },
  sub_filter_once(effects, [word = '']) {
    effects.substitutesOnce = onOff(word);
  },
  sub_filter_types(effects, types) {
    effects.substitutedTypes = types;
  },
  sub_filter_last_modified(effects, [word = '']) {
    effects.keepsLastModified = onOff(word);
  },
};

/** The changes that apply only to a backend's response. */
export function proxyChangesOf(effects: ResponseEffects, context: RouteContext): ResponseChanges {
  const rules = effects.redirects?.filter((rule) => rule !== 'default');
  return {
    redirects: unlessEmpty(rules?.map((rule) => ({ ...rule, to: absolute(context, rule.to) }))),
    cookieDomains: unlessEmpty(effects.cookieDomains),
    cookiePaths: unlessEmpty(effects.cookiePaths),
    cookieFlags: unlessEmpty(effects.cookieFlags),
  };
}

/** The changes that also apply to the proxy's own replies. */
export function contentChangesOf(effects: ResponseEffects): ResponseChanges {
  const { charset, charsetTypes = CHARSET_TYPES, overridesCharset = false, substitutions } = effects;
  return {
    charset: charset ? { name: charset, types: withHtml(charsetTypes), overrides: overridesCharset } : undefined,
    body: substitutions && {
      rules: substitutions,
      once: effects.substitutesOnce ?? true,
      types: withHtml(effects.substitutedTypes),
      keepsLastModified: effects.keepsLastModified ?? false,
    },
  };
}

/**
 * Resolves `proxy_redirect default`, which undoes what `proxy_pass` did to the path. A server snippet's locations imply
 * it.
 */
export function withDefaultRedirect(
  { redirects }: ResponseEffects,
  { redirect }: Pass,
  isImplied: boolean,
): ResponseEffects {
  const rules = redirects ?? (isImplied ? ['default'] : undefined);
  const own = redirect ? [{ prefix: [redirect.from], to: [redirect.to] }] : [];
  return rules ? { redirects: rules.flatMap((rule) => (rule === 'default' ? own : [rule])) } : {};
}
