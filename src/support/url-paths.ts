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

/** Whether dots would stand as a segment once the path is decoded. */
export function hasDotSegments(raw: string): boolean {
  return /(\/|%2f)(\.|%2e){1,2}(\/|%2f|$)/i.test(raw);
}

/** Resolves only the dots, as `envoy/normalise-path.lua` does where `HttpSettings.resolvesDots` is set. */
export function withoutDots(raw: string): Normalised {
  const kept: string[] = [];
  let isDots = false;
  for (const segment of raw.split('/').slice(1)) {
    const plain = segment.replace(/%2e/gi, '.');
    isDots = plain === '.' || plain === '..';
    if (plain === '..' && kept.pop() === undefined) return { fault: 'the path climbs above its root' };
    if (!isDots) kept.push(segment);
  }
  const path = `/${[...kept, ...(isDots ? [''] : [])].join('/')}`;
  return hasDotSegments(path) ? { fault: 'the path has dots beside an escaped slash' } : { path };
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
