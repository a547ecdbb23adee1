import { DIRECTIVE_TABLE, HARMLESS_VALUES } from './directive-table.ts';
import { type Directive, everyDirective } from './syntax.ts';

/** The list of `DIRECTIVE_TABLE` that a directive is in. An `unknown` one is treated as a guard. */
export type DirectiveKind = keyof typeof DIRECTIVE_TABLE | 'unknown';

const KINDS = new Map(
  Object.entries(DIRECTIVE_TABLE).flatMap(([kind, names]) => names.map((name) => [name, kind as DirectiveKind])),
);

const HARMLESS_WITH = new Map(HARMLESS_VALUES.flatMap(([names, value]) => names.map((name) => [name, value])));
/** No harmless value is longer than this, and the patterns are slow on long text. */
const MAX_HARMLESS_VALUE_LENGTH = 500;

/** oauth2-proxy's documented Lua only relays a second cookie, and all of the auth service's cookies are relayed. */
const COOKIE_RELAY =
  /^(if ngx\.var\.\w+ ~= "" then ngx\.header\["Set-Cookie"\] = "[\w=-]+" \.\. ngx\.var\.\w+ \.\. ngx\.var\.auth_cookie:match\("\(; \.\*\)"\) end ?)+$/;

export function kindOf({ name, args, foreign }: Directive): DirectiveKind {
  if (foreign !== undefined && COOKIE_RELAY.test(foreign.trim().replace(/\s+/g, ' '))) return 'harmless';
  const harmless = HARMLESS_WITH.get(name);
  const value = harmless ? args.join(' ') : '';
  if (value.length <= MAX_HARMLESS_VALUE_LENGTH && harmless?.test(value)) return 'harmless';
  return KINDS.get(name) ?? 'unknown';
}

export function isProxyPass({ name }: Directive): boolean {
  return name === 'proxy_pass' || name === 'grpc_pass';
}

/** Whether a location's block leads to a backend of its own choice. */
export function passesOn(block: readonly Directive[]): boolean {
  return [...everyDirective(block)].some(isProxyPass);
}

/** In nginx an Ingress's regexes hide every plain prefix location. Here one stays if it guards and lets nothing in. */
export function outlivesRegexes(block: readonly Directive[]): boolean {
  return mightGuard(block) && !passesOn(block);
}

function refuses(directive: Directive): boolean {
  const { name, args, block = [] } = directive;
  if (name === 'return') return Number(args[0]) >= 400;
  if (name === 'try_files') return /^=[45]/.test(args.at(-1) ?? '');
  if (/^modsecurity(_rules|$)/.test(name)) return args[0] !== 'off';
  if (name !== 'location') return /^(deny|internal)$/.test(name) || /^(guard|unknown)$/.test(kindOf(directive));
  // A location that neither answers nor passes the request on hides its paths behind a 404.
  return !args[0]?.startsWith('@') && !block.some((inner) => /^(return|rewrite|(proxy|grpc)_pass)$/.test(inner.name));
}

/** Whether dropping the directives could let through a request that they would refuse. */
export function mightGuard(list: readonly Directive[]): boolean {
  const holdsDirectives = (directive: Directive): boolean => /^(flow|location)$/.test(kindOf(directive));
  return list.some(
    (directive) => refuses(directive) || (holdsDirectives(directive) && mightGuard(directive.block ?? [])),
  );
}
