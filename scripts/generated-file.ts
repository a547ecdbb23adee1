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

/** For a page that is written by hand, but for what stands between two comments. */
export function writeBetweenComments(path: string, content: string): void {
  const text = readFileSync(new URL(`../${path}`, import.meta.url), 'utf8');
  const between = /(?<=`npm run generate`\. -->\n).*(?=<!-- End of what is generated)/s;
  if (!between.test(text)) throw new Error(`${path} has lost the comments around its generated part`);
  writeGenerated(
    path,
    text.replace(between, () => `\n${content}\n\n`),
  );
}
