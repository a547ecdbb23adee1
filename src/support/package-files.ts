/** A file or folder that comes with Portico. This module and the bundle's chunks both lie two folders deep. */
export function inPackage(path: string): URL {
  return new URL(`../../${path}`, import.meta.url);
}
