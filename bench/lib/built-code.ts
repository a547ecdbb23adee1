// A module hook that loads dist/ in place of src/. tsx names each closure as it is made, which doubles some costs.
import type { ResolveHook } from 'node:module';

const [SOURCE, BUILT] = [new URL('../../src/', import.meta.url).href, new URL('../../dist/', import.meta.url).href];

export const resolve: ResolveHook = async (specifier, context, next) => {
  const resolved = await next(specifier, context);
  if (!resolved.url.startsWith(SOURCE)) return resolved;
  return { url: resolved.url.replace(SOURCE, BUILT).replace(/\.ts$/, '.js'), format: 'module' };
};
