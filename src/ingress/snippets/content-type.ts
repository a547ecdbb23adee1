const BY_EXTENSION = new Map([
  ['txt', 'text/plain'],
  ['json', 'application/json'],
  ['xml', 'text/xml'],
  ['js', 'application/javascript'],
  ['css', 'text/css'],
  ['svg', 'image/svg+xml'],
]);

/** The type of a `return`'s text, which nginx takes from the extension. `path` may be a regex. */
export function contentTypeFor(path: string): string | undefined {
  const [, extension = ''] = /\.(\w+)\$?$/.exec(path) ?? [];
  return BY_EXTENSION.get(extension.toLowerCase());
}
