// Headless Chromium, which can reach nothing but loopback.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import puppeteer, { type Browser, type Page } from 'puppeteer-core';
import { LOOPBACK } from './loopback.ts';
import { until } from './wait.ts';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const MISSING = `none of ${NAMES.join(', ')} is on $PATH, and $CHROMIUM names no other`;

function findChromium(): string | undefined {
  const folders = process.env.PATH?.split(delimiter) ?? [];
  const candidates = NAMES.flatMap((name) => folders.map((folder) => join(folder, name)));
  return [process.env.CHROMIUM ?? '', ...candidates].find((path) => existsSync(path));
}

/** Suits the `skip` option of a test. Under CI nothing is skipped, so that `launchBrowser` fails. */
export function lackingBrowser(): string | false {
  if (findChromium() || process.env.CI) return false;
  console.error(`SKIPPED: the tests in a browser: ${MISSING}`);
  return MISSING;
}

export async function launchBrowser(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(MISSING);
  const args = ['--no-proxy-server', `--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${LOOPBACK}`];
  // Chromium has no sandbox for root.
  if (process.getuid?.() === 0) args.push('--no-sandbox');
  return puppeteer.launch({ executablePath, args, pipe: true, defaultViewport: { width: 1280, height: 900 } });
}

/** Reads a page as a person sees it. `shows` waits until a part of it says what is expected. */
export function readerOf(page: () => Page) {
  // biome-ignore lint/performance/useDomNodeTextContent: the tests are of what a reader sees.
  const textOf = (selector: string): Promise<string> => page().$eval(selector, (found) => found.innerText);
  const shows = (selector: string, expected: RegExp) =>
    until(30_000, async () => assert.match(await textOf(selector), expected), 30);
  return { textOf, shows };
}
