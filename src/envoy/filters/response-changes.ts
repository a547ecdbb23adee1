import { SUCCESS_STATUSES } from '../../model/headers.ts';
import type { ResponseChanges, TextRule } from '../../model/response-changes.ts';
import type { Text } from '../../model/text.ts';
import { luaPattern } from '../../regex/lua-pattern.ts';
import { unlessEmpty } from '../../support/unless-empty.ts';
import type { Formats } from '../formats/formats.ts';
import type { LuaVariable } from '../formats/variables.ts';

/** What envoy/policy/changes.lua reads, and the variables that must be kept for it while there is a request. */
export function changeSettings(
  changes: ResponseChanges,
  formats: Formats,
): { settings: object; keep?: readonly LuaVariable[] } {
  const keep: LuaVariable[] = [];
  const text = (parts: Text): unknown[] =>
    parts.map((part) => {
      if (typeof part !== 'string' && part.fact === 'capture') return { group: part.group };
      const [value = ''] = formats.forLua([part]);
      return typeof value === 'string' ? value : { kept: keep.push(value) };
    });
  const rule = (one: TextRule): object => ({
    ...('prefix' in one ? { prefix: text(one.prefix) } : { pattern: luaPattern(one.pattern) }),
    to: text(one.to),
  });
  const { redirects, cookieDomains, cookiePaths, cookieFlags, headers, expiresSeconds, charset, body } = changes;
  const settings = {
    redirects: redirects?.map(rule),
    cookieDomains: cookieDomains?.map(rule),
    cookiePaths: cookiePaths?.map(rule),
    cookieFlags: cookieFlags?.map(({ name, attributes }) => ({ pattern: luaPattern(name), attributes })),
    headers: headers?.map((edit) => ({ ...edit, value: edit.value && text(edit.value) })),
    expires: expiresSeconds === undefined ? undefined : { seconds: expiresSeconds, statuses: SUCCESS_STATUSES },
    charset,
    body: body && { ...body, rules: body.rules.map(({ from, to }) => ({ from: text(from), to: text(to) })) },
  };
  return { settings, keep: unlessEmpty(keep) };
}
