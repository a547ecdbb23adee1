import type { AddressRule } from '../../model/access.ts';
import { type HeaderEdit, removeHeader, setHeader } from '../../model/headers.ts';
import { literalOf, type Text } from '../../model/text.ts';
import { editableRequestHeader, FRAMING_HEADERS } from '../features/headers.ts';
import { ValueError } from '../options/option.ts';
import { cidr, duration, headerName, headerValue, oneLine, oneOf, size } from '../options/parsers.ts';
import { resolve, type Scope, splitTemplate } from '../template.ts';
import { ERROR_PAGE_DIRECTIVES, type ErrorPageEffects } from './error-page.ts';
import { INTAKE_DIRECTIVES, type IntakeEffects } from './intake.ts';
import { type Directive, translating } from './syntax.ts';

/** What the directives of a block ask for, apart from deciding where the request goes. */
export interface Effects extends ErrorPageEffects, IntakeEffects {
  requestHeaders: HeaderEdit[];
  responseHeaders: HeaderEdit[];
  /** From `add_header`: a block that has any does not inherit those of the block around it. */
  addedHeaders: HeaderEdit[];
  addressRules: AddressRule[];
  /** The rules stand in a nested block, where they replace the annotations' lists instead of following them. */
  replacesLists?: true;
  satisfy?: 'all' | 'any';
  authority?: Text;
  maxBodyBytes?: number;
  contentType?: string;
  unlogged?: true;
}

export function noEffects(): Effects {
  return { requestHeaders: [], responseHeaders: [], addedHeaders: [], addressRules: [] };
}

/** The effects inside a block, given those around it. */
export function inherit(outer: Effects, inner: Effects): Effects {
  return {
    ...outer,
    ...inner,
    requestHeaders: [...outer.requestHeaders, ...inner.requestHeaders],
    responseHeaders: [...outer.responseHeaders, ...inner.responseHeaders],
    addedHeaders: inner.addedHeaders.length > 0 ? inner.addedHeaders : outer.addedHeaders,
    addressRules: inner.addressRules.length > 0 ? inner.addressRules : outer.addressRules,
  };
}

function textOf(written: string, scope: Scope): Text {
  return resolve(splitTemplate(headerValue(oneLine(written))), scope);
}

function setRequestHeader(effects: Effects, written: string, value: string, scope: Scope): void {
  const name = headerName(written);
  if (FRAMING_HEADERS.test(name)) return;
  const text = textOf(value, scope);
  if (name === 'host') effects.authority = text;
  else effects.requestHeaders.push(setHeader(editableRequestHeader(name), ...text));
}

function responseHeaderName(written: string): string | undefined {
  if (written.includes('*')) throw new ValueError('names headers by a wildcard', '');
  const name = headerName(written);
  return FRAMING_HEADERS.test(name) || name === 'host' ? undefined : name;
}

/** The `Name: value` arguments of the headers-more directives. */
function fieldsOf(args: string[]): [name: string, value: string][] {
  if (args.some((arg) => /^-[a-z]$/.test(arg))) throw new ValueError('has an option such as -s or -t', '');
  return args.map((arg) => {
    const [name = '', ...value] = arg.split(':');
    return [name.trim(), value.join(':')];
  });
}

function setResponseHeaders(effects: Effects, fields: [string, string][], scope: Scope): void {
  for (const [written, value] of fields) {
    const name = responseHeaderName(written);
    const text = textOf(value, { ...scope, forResponse: 'headers' });
    if (name) effects.responseHeaders.push(literalOf(text) === '' ? removeHeader(name) : setHeader(name, ...text));
  }
}

const TEN_YEARS = 315_360_000;

function cacheControlOf(expiry: string): string {
  if (expiry === 'epoch' || expiry.startsWith('-')) return 'no-cache';
  return `max-age=${expiry === 'max' ? TEN_YEARS : duration(expiry.replace(/^\+/, ''))}`;
}

function appended(name: string, value: Text, always: boolean): HeaderEdit {
  return always ? { action: 'append', name, value } : { action: 'append', name, value, onlyOnSuccess: true };
}

type Apply = (effects: Effects, args: string[], scope: Scope) => void;

const address =
  (allow: boolean): Apply =>
  (effects, [range = '']) => {
    effects.addressRules.push({ allow, ranges: range === 'all' ? 'all' : [cidr(range)] });
  };
const proxySet: Apply = (effects, [name = '', value = ''], scope) => setRequestHeader(effects, name, value, scope);
const clear: Apply = (effects, args, scope) => {
  const emptied = fieldsOf(args).map(([name]): [string, string] => [name, '']);
  setResponseHeaders(effects, emptied, scope);
};

const DIRECTIVES: Record<string, Apply> = {
  ...ERROR_PAGE_DIRECTIVES,
  ...INTAKE_DIRECTIVES,
  allow: address(true),
  deny: address(false),
  satisfy(effects, [mode = '']) {
    effects.satisfy = oneOf('all', 'any')(mode);
  },
  proxy_set_header: proxySet,
  grpc_set_header: proxySet,
  more_set_input_headers(effects, args, scope) {
    for (const [name, value] of fieldsOf(args)) setRequestHeader(effects, name, value, scope);
  },
  more_clear_input_headers(effects, args, scope) {
    if (args.some((arg) => arg.includes('*'))) throw new ValueError('names headers by a wildcard', '');
    for (const [name] of fieldsOf(args)) setRequestHeader(effects, name, '', scope);
  },
  more_set_headers: (effects, args, scope) => setResponseHeaders(effects, fieldsOf(args), scope),
  more_clear_headers: clear,
  proxy_hide_header: hide,
  grpc_hide_header: hide,
  add_header(effects, [written = '', value = '', always], scope) {
    const name = responseHeaderName(written);
    const text = textOf(value, { ...scope, forResponse: 'headers' });
    if (name === 'content-type') effects.contentType = literalOf(text);
    else if (name) effects.addedHeaders.push(appended(name, text, always !== undefined));
  },
  expires(effects, [expiry = '']) {
    if (expiry === 'off') return;
    effects.responseHeaders.push({
      action: 'set',
      name: 'cache-control',
      value: [cacheControlOf(expiry)],
      onlyOnSuccess: true,
    });
  },
  client_max_body_size(effects, [limit = '']) {
    effects.maxBodyBytes = size(limit);
  },
  default_type(effects, [type = '']) {
    effects.contentType = headerValue(type);
  },
  access_log(effects, [target]) {
    if (target === 'off') effects.unlogged = true;
  },
};

/** It hides the backend's header, never one that a directive sets, so it comes first. */
function hide(effects: Effects, [written = '']: string[]): void {
  const name = responseHeaderName(written);
  if (name) effects.responseHeaders.unshift(removeHeader(name));
}

/** A response header that cannot be set guards nothing, so only those faults go to `warn` instead of being thrown. */
export function effectsOf(list: readonly Directive[], scope: Scope, warn: (error: ValueError) => void): Effects {
  const effects = noEffects();
  for (const directive of list) {
    try {
      translating(directive, () => DIRECTIVES[directive.name]?.(effects, directive.args, scope));
    } catch (error) {
      const isCosmetic = /^(more_(set|clear)_headers|add_header|expires|client_max_body_size|error_page)$/.test(
        directive.name,
      );
      if (!(error instanceof ValueError && isCosmetic)) throw error;
      warn(error);
    }
  }
  return effects;
}
