// `portico up` on a folder of manifests, reached over loopback: a real Envoy and no cluster.
import { mkdirSync, mkdtempSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { dump } from 'js-yaml';
import { type Request, type Response, send } from './client.ts';
import type { Target } from './connect.ts';
import { freePorts, LOOPBACK } from './loopback.ts';
import { assertCleanLog, type LogEntry, logEntries, runPortico } from './portico.ts';
import type { Program } from './process.ts';
import { scratch } from './scratch.ts';
import { envoyPath } from './tools.ts';
import { until } from './wait.ts';

/** A file's text, or objects to write as YAML documents. */
export type Contents = string | object[];

/** Replaces the file at one stroke, so that it is never seen half written. */
function save(file: string, contents: Contents): void {
  const text =
    typeof contents === 'string' ? contents : contents.map((object) => dump(object, { noRefs: true })).join('---\n');
  const draft = join(scratch, `draft-${basename(file)}`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(draft, text);
  renameSync(draft, file);
}

/** Writes the files into a new folder, and returns it. */
export function writeFolder(files: Record<string, Contents>): string {
  const folder = mkdtempSync(join(scratch, 'files-'));
  for (const [name, contents] of Object.entries(files)) save(join(folder, name), contents);
  return folder;
}

export class FilePortico {
  readonly folder: string;
  readonly target: Target & { admin: number };
  readonly program: Program;

  /** Serves the files, and waits until Envoy answers. */
  static async start(files: Record<string, Contents>, flags: string[] = []): Promise<FilePortico> {
    const ports = await freePorts('http', 'https', 'admin');
    const portico = new FilePortico(writeFolder(files), { address: LOOPBACK, ...ports }, flags);
    try {
      await until(60_000, () => portico.#assertServing(), 50);
    } catch (error) {
      await portico.program.stop();
      throw error;
    }
    return portico;
  }

  private constructor(folder: string, target: FilePortico['target'], flags: string[]) {
    this.folder = folder;
    this.target = target;
    this.program = runPortico([
      'up',
      folder,
      `--envoy=${envoyPath()}`,
      `--http-port=${target.http}`,
      `--https-port=${target.https}`,
      `--admin-port=${target.admin}`,
      ...flags,
    ]);
  }

  send(request: Request): Promise<Response> {
    return send(request, this.target);
  }

  write(name: string, contents: Contents): void {
    save(join(this.folder, name), contents);
  }

  logs(): LogEntry[] {
    return logEntries(this.program);
  }

  /** Throws if it had died, or has logged a NACK, a Lua error, or an error that `expectedErrors` does not match. */
  async stop(expectedErrors?: RegExp): Promise<void> {
    this.program.assertRunning();
    await this.program.stop();
    assertCleanLog(this.program, expectedErrors);
  }

  async #assertServing(): Promise<void> {
    this.program.assertRunning();
    // A Gateway that has taken the port answers no /healthz.
    if (this.logs().some(({ msg }) => msg?.startsWith('Serving http'))) return;
    const { status } = await this.send({ url: 'http://unknown-host.invalid/healthz' });
    if (status !== 200) throw new Error(`/healthz answers ${status}; see ${this.program.stderrFile}`);
  }
}
