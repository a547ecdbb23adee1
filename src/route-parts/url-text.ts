import type { Text, Variable } from '../model/text.ts';

/** A path has been decoded, so an `&` in it may have been sent as `%26`. */
function isOfPath(variable: Variable): boolean {
  return variable.fact === 'path' || (variable.fact === 'capture' && variable.of.fact === 'path');
}

/** Keeps a part of the path that lands in the URL's query from adding parameters of its own. */
export function escapedInQuery(url: Text): Text {
  const start = url.findIndex((part) => (typeof part === 'string' ? part.includes('?') : part.fact === 'rawUri'));
  if (start < 0) return url;
  return url.map((part, at) =>
    at > start && typeof part !== 'string' && isOfPath(part) ? { fact: 'queryValue', of: part } : part,
  );
}
