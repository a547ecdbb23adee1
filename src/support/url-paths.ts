/** `fault` says why the proxy answers 400. */
export type Normalised = { path: string } | { fault: string };

/** Bytes beyond ASCII stay escaped, since they need not be UTF-8. */
function respell(piece: string, hex?: string): string {
  if (hex === undefined) return encodePath(piece);
  const byte = Number.parseInt(hex, 16);
  return byte < 0x80 ? encodePath(String.fromCharCode(byte)) : piece.toUpperCase();
}

/** The path that routes are matched against: decoded, with slashes merged and dots resolved, and encoded again. */
export function normalisePath(raw: string): Normalised {
  if (/%(?![\da-f]{2})/i.test(raw)) return { fault: 'the path has a % that two hex digits do not follow' };
  if (raw.includes('%00')) return { fault: 'the path holds %00' };

  const written = raw.replace(/%([\da-f]{2})|[^%]+/gi, respell).split('/');
  const kept: string[] = [];
  for (const segment of written) {
    if (segment === '..' && kept.pop() === undefined) return { fault: 'the path climbs above its root' };
    if (namesSomething(segment)) kept.push(segment);
  }
  if (!namesSomething(written.at(-1) ?? '')) kept.push('');
  return { path: `/${kept.join('/')}` };
}

function namesSomething(segment: string): boolean {
  return !['', '.', '..'].includes(segment);
}

/** All but printable ASCII, and of that `"#%<>?\^{|}` and the backtick. */
const ESCAPED_IN_PATHS = /[^!$&-;=@-[\]_a-z~]+/g;

/**
 * Routes match a request's path after it is decoded, its slashes are merged, its dots are resolved, and it is encoded
 * again by this function. `envoy/normalise-path.lua` does the same to requests.
 */
export function encodePath(decoded: string): string {
  return decoded.replace(ESCAPED_IN_PATHS, (run) => encodeURIComponent(run.toWellFormed()));
}
