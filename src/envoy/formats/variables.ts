import type { Variable } from '../../model/text.ts';
import { asSent, INTERNAL, OVERWRITTEN_HEADERS } from '../internal-headers.ts';
import { METADATA } from '../names.ts';
import { spellingOf } from './facts.ts';

// Where Envoy finds a variable: in a request header, by a format of its own, or else only through Lua. facts.ts has
// the plain facts, and this adds those with a name.

/** Where the client's own value is, for the headers that the proxy overwrites. */
const AS_SENT = new Map([
  ['host', ':authority'],
  ...OVERWRITTEN_HEADERS.map((header): [string, string] => [header, asSent(header)]),
  ['x-forwarded-host', 'x-original-forwarded-host'],
  ['x-forwarded-proto', INTERNAL.sentProto],
]);

/** Only Lua can find all of them. `headerOf` gives the one with dashes. */
export function hasSpellings(variable: Variable): variable is Variable & { name: string; orUnderscores: true } {
  return variable.fact === 'header' && variable.orUnderscores === true;
}

export function headerOf(variable: Variable): string | undefined {
  if (variable.fact === 'header') return AS_SENT.get(variable.name) ?? variable.name;
  return spellingOf(variable).header;
}

/** A format whose value does not depend on the request's headers, and so is right at any time. */
export function streamFormatOf(variable: Variable): string | undefined {
  if (variable.fact === 'responseHeader') return `%RESP(${variable.name})%`;
  if (variable.fact === 'backendLabel') return `%CLUSTER_METADATA(${METADATA}:${variable.name})%`;
  if (variable.fact === 'label') return `%METADATA(ROUTE:${METADATA}:${variable.name})%`;
  return spellingOf(variable).format;
}

/** A variable as envoy/policy/text.lua takes it. */
export type LuaVariable = ({ header: string } | { pathGroup: string } | Variable) & {
  inQuery?: true;
  withoutFinalDot?: true;
  /** The name whose spellings with underscores count too. */
  underscored?: string;
};

export function luaVariable(variable: Variable): LuaVariable {
  if (variable.fact === 'queryValue') return { ...luaVariable(variable.of), inQuery: true };
  if (variable.fact === 'withoutFinalDot') return { ...luaVariable(variable.of), withoutFinalDot: true };
  const header = headerOf(variable);
  if (header === undefined) return variable;
  return hasSpellings(variable) ? { header, underscored: variable.name } : { header };
}
