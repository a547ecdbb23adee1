import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** This process's folder for logs, keys and data. It is removed after a success and kept after a failure. */
export const scratch = mkdtempSync(join(tmpdir(), 'portico-test-'));

process.on('exit', (code) => {
  const failed = Boolean(code || process.exitCode);
  rmSync(failed ? join(scratch, 'etcd') : scratch, { recursive: true, force: true, maxRetries: 3 });
  if (failed) console.error(`The logs are in ${scratch}`);
});
