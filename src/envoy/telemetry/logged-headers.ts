import type { Variable } from '../../model/text.ts';
import { celString } from '../formats/cel.ts';
import { spellingOf } from '../formats/facts.ts';
import { headerOf } from '../formats/variables.ts';
import { asSent, INTERNAL, OVERWRITTEN_HEADERS } from '../internal-headers.ts';

// CEL for the request's headers in the access log.

/** By the time a line is written these headers have been changed or removed, so a filter keeps their values. */
export const KEPT_HEADERS: readonly string[] = [
  ...[INTERNAL.uri, INTERNAL.sentProto, INTERNAL.peer, ':authority'],
  ...OVERWRITTEN_HEADERS.map(asSent),
];

export function keptUnder(header: string): string {
  return `portico.${header}`;
}

export const keptBytes = (header: string): string => `filter_state[${celString(keptUnder(header))}]`;
const kept = (header: string): string => `string(${keptBytes(header)})`;
export const sent = (header: string): string =>
  KEPT_HEADERS.includes(header) ? kept(header) : `request.headers[${celString(header)}]`;

export function sentOrEmpty(header: string): string {
  const [key, map] = KEPT_HEADERS.includes(header) ? [keptUnder(header), 'filter_state'] : [header, 'request.headers'];
  return `(${celString(key)} in ${map}?${sent(header)}:'')`;
}

export function sentWithEither(header: string, underscored: string): string {
  return `(${celString(underscored)} in request.headers?${sent(underscored)}:${sent(header)})`;
}

/** A fact that is a part of a header: the header, and a regex whose group is the part. */
export function extractOf(variable: Variable): [header: string, regex: string] | undefined {
  if (variable.fact === 'queryParameter') return [INTERNAL.uri, `(?i)[?&]${variable.name}=([^&]*)`];
  if (variable.fact === 'cookie') return ['cookie', `(?i)(?:^|[;,]) *${variable.name} *= *([^;]*)`];
  const { logged } = spellingOf(variable);
  return logged && 'partOf' in logged ? logged.partOf : undefined;
}

export function sourceHeaderOf(variable: Variable): string | undefined {
  if (variable.fact === 'uri' || variable.fact === 'escapedUri') return INTERNAL.uri;
  return extractOf(variable)?.[0] ?? headerOf(variable);
}
