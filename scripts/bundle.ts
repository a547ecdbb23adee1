// Replaces dist/cli/main.js with a bundle. Loading a thousand separate modules takes a second and 25 MB more.
import { rmSync } from 'node:fs';
import { build } from 'esbuild';

/** Libraries in CommonJS ask for Node's own modules by `require`, which an ES module lacks. */
const REQUIRE = "import { createRequire as requireAt } from 'node:module'; const require = requireAt(import.meta.url);";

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
  banner: { js: REQUIRE },
  logLevel: 'warning',
});
