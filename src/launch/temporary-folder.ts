import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';

/** Only this user can enter it. It goes when the process ends, even on a second Ctrl-C, which npm sends by itself. */
export function temporaryFolder(parent: string, prefix: string): string {
  const folder = mkdtempSync(join(parent, prefix));
  process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}
