// Replaces dist/cli/main.js with a bundle. Loading a thousand separate modules takes a second and 25 MB more.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin } from 'esbuild';

/** Libraries in CommonJS ask for Node's own modules by `require`, which an ES module lacks. */
const REQUIRE = "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);";

/** client-node does not say that its modules only define things, so the whole API would come along with KubeConfig. */
const dropUnusedApi: Plugin = {
  name: 'drop-unused-api',
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ path, resolveDir }) => {
      if (!resolveDir.includes(join('@kubernetes', 'client-node', 'dist'))) return undefined;
      return { path: join(resolveDir, path), sideEffects: false };
    });
  },
};

rmSync('dist/chunks', { recursive: true, force: true });
await build({
  entryPoints: { 'cli/main': 'src/cli/main.ts' },
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  // Each command loads only the chunks that it runs.
  splitting: true,
  format: 'esm',
  platform: 'node',
  // jsonc-parser's other build hides what it requires.
  mainFields: ['module', 'main'],
  target: 'node20',
  plugins: [dropUnusedApi],
  // V8 keeps the source in memory. Names stay, for stack traces.
  minifyWhitespace: true,
  lineLimit: 200,
  banner: { js: REQUIRE },
  logLevel: 'warning',
});
