import { type HeaderEdit, removeHeader } from '../../model/headers.ts';
import type { LateEdit, ResponseChanges } from '../../model/response-changes.ts';
import { literalOf, type Text } from '../../model/text.ts';
import { ValueError } from '../../references/value-error.ts';
import { FRAMING_HEADERS } from '../../route-parts/header-names.ts';
import { duration, headerName, headerValue, integer, oneLine } from '../options/parsers.ts';
import { resolve, splitTemplate, type VariableScope } from '../variables/template.ts';
import { moreArguments } from './headers-more.ts';
import { keptForResponse } from './response.ts';

export interface ResponseHeaderEffects {
  responseHeaders: (HeaderEdit | { late: LateEdit })[];
  /** From `add_header`: a block that has any does not inherit those of the block around it. */
  addedHeaders: HeaderEdit[];
  /** The argument of `expires`, or its seconds. */
  expiry?: 'off' | 'epoch' | 'max' | number;
  contentType?: string;
}

type Apply = (effects: ResponseHeaderEffects, args: string[], scope: VariableScope) => void;

function textOf(written: string, scope: VariableScope): Text {
  return resolve(splitTemplate(headerValue(oneLine(written))), { ...scope, forResponse: 'headers' });
}

function editableName(written: string): string | undefined {
  const name = headerName(written);
  return FRAMING_HEADERS.test(name) || name === 'host' ? undefined : name;
}

const more =
  (clears: boolean): Apply =>
  (effects, args, scope) => {
    const { fields, statuses, types, flags } = moreArguments(args, 'sta');
    const only = { statuses: statuses?.map((status) => integer(100, 599)(status)), types };
    for (const [written, given] of fields) {
      const name = editableName(written);
      const value = clears ? '' : given;
      if (!name) continue;
      const text = textOf(value, scope);
      const action = literalOf(text) === '' ? 'remove' : flags.includes('a') ? 'append' : 'set';
      if (action === 'remove' && name.endsWith('*')) {
        effects.responseHeaders.push({ late: { action, name: name.slice(0, -1), except: [], ...only } });
      } else if (statuses || types) {
        effects.responseHeaders.push({
          late: { action, name, value: keptForResponse(oneLine(value), scope), ...only },
        });
      } else {
        effects.responseHeaders.push(action === 'remove' ? removeHeader(name) : { action, name, value: text });
      }
    }
  };

/**
 * `proxy_hide_header` hides the backend's header, never one that a directive sets, so its edit goes before all others.
 */
const hide: Apply = (effects, [written = '']) => {
  const name = editableName(written);
  if (name) effects.responseHeaders.unshift(removeHeader(name));
};

export const RESPONSE_HEADER_DIRECTIVES: Record<string, Apply> = {
  more_set_headers: more(false),
  more_clear_headers: more(true),
  proxy_hide_header: hide,
  grpc_hide_header: hide,
  add_header(effects, [written = '', given = '', always], scope) {
    const name = editableName(written);
    const value = textOf(given, scope);
    if (name === 'content-type') effects.contentType = literalOf(value);
    else if (name)
      effects.addedHeaders.push({ action: 'append', name, value, ...(!always && { onlyOnSuccess: true }) });
  },
  expires(effects, [written = '', ...rest], scope) {
    const expiry = literalOf(textOf(written, scope));
    if (expiry === undefined || expiry.startsWith('@') || rest.length > 0) {
      throw new ValueError('depends on the response or on the time of day', '');
    }
    if (expiry === 'off' || expiry === 'epoch' || expiry === 'max') effects.expiry = expiry;
    else if (expiry === '') effects.expiry = 'off';
    else effects.expiry = (expiry.startsWith('-') ? -1 : 1) * duration(expiry.replace(/^[+-]/, ''));
  },
};

const FIXED_EXPIRIES = {
  epoch: { 'cache-control': 'no-cache', expires: 'Thu, 01 Jan 1970 00:00:01 GMT' },
  max: { 'cache-control': 'max-age=315360000', expires: 'Thu, 31 Dec 2037 23:55:55 GMT' },
};

function expiryHeaders(expiry: ResponseHeaderEffects['expiry']): HeaderEdit[] {
  if (expiry === undefined || expiry === 'off') return [];
  const values =
    typeof expiry === 'number'
      ? { 'cache-control': expiry < 0 ? 'no-cache' : `max-age=${expiry}` }
      : FIXED_EXPIRIES[expiry];
  return Object.entries(values).map(([name, value]) => ({ action: 'set', name, value: [value], onlyOnSuccess: true }));
}

/** The edits that a route can make by itself, and those that must wait for the response. `last` follow the snippet's. */
export function responseHeadersOf(
  effects: ResponseHeaderEffects,
  last: readonly HeaderEdit[],
): { edits: HeaderEdit[]; changes: ResponseChanges } {
  const { responseHeaders, expiry, addedHeaders } = effects;
  const all = [...responseHeaders, ...expiryHeaders(expiry), ...addedHeaders, ...last];
  const isPlain = (edit: (typeof all)[number]): edit is HeaderEdit => !('late' in edit);
  // The late edits are made last, so they must spare what later directives do.
  const headers = all.flatMap((edit, at): LateEdit[] => {
    if (isPlain(edit)) return [];
    const { late } = edit;
    const later = all.slice(at + 1).filter(isPlain);
    if (late.except) {
      const spared = later.filter(({ action, name }) => action !== 'remove' && name.startsWith(late.name));
      return [{ ...late, except: spared.map(({ name }) => name) }];
    }
    const isUndone = later.some((other) => other.name === late.name && other.action !== 'append');
    return isUndone ? [] : [late];
  });
  return {
    edits: all.filter(isPlain),
    changes: {
      headers: headers.length > 0 ? headers : undefined,
      expiresSeconds: typeof expiry === 'number' ? expiry : undefined,
    },
  };
}
