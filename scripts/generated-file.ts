import { existsSync, readFileSync, writeFileSync } from 'node:fs';

/** Writes a file of the project, or with --check fails the process if the file differs. */
export function writeGenerated(path: string, content: string): void {
  const url = new URL(`../${path}`, import.meta.url);
  if (!process.argv.includes('--check')) {
    writeFileSync(url, content);
  } else if (!existsSync(url) || readFileSync(url, 'utf8') !== content) {
    console.error(`${path} is stale. Run: npm run generate`);
    process.exitCode = 1;
  }
}
