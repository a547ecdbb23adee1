import { createReadStream, statSync } from 'node:fs';
import type { Objects } from '../../objects/objects.ts';
import type { Logger } from '../../support/log.ts';
import { readStreamText } from '../../support/text-files.ts';
import type { Source } from '../source.ts';
import { type FileFault, type Place, STANDARD_INPUT } from './faults.ts';
import { FileSet } from './file-set.ts';
import { scan } from './scan.ts';
import { Watcher } from './watcher.ts';

export interface FileSourceOptions {
  /** Files, folders, or `-` for standard input. */
  paths: readonly string[];
  objects: Objects;
  log: Logger;
  watch: boolean;
  /** Loads the good objects and lists the rest in `faults`, where `start` would otherwise reject with `FileFaults`. */
  tolerant?: boolean;
}

/** Objects from manifests and `services.json`. */
export class FileSource implements Source {
  readonly #options: FileSourceOptions;
  readonly #files: FileSet;
  #watcher: Watcher | undefined;
  #isStopped = false;

  constructor(options: FileSourceOptions) {
    this.#options = options;
    this.#files = new FileSet(options.objects, options.log);
  }

  /** What is wrong with the files now. */
  get faults(): FileFault[] {
    return this.#files.faults;
  }

  get duplicateKeys(): FileFault[] {
    return this.#files.duplicateKeys;
  }

  async start(): Promise<void> {
    const { paths, log, watch, tolerant = false } = this.#options;
    const roots: string[] = [];
    for (const path of new Set(paths)) {
      if (path === '-') await this.#files.addStream(STANDARD_INPUT, readStreamText(process.stdin));
      else if (isStream(path)) await this.#files.addStream(path, readStreamText(createReadStream(path)));
      else roots.push(path);
    }
    if (watch && !this.#isStopped) {
      this.#watcher = new Watcher(roots, log, (sightings, isComplete) => this.#files.update(sightings, isComplete));
    }
    try {
      this.#files.load(this.#watcher?.scan() ?? scan(roots), tolerant);
    } catch (error) {
      await this.stop();
      throw error;
    }
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    this.#watcher?.close();
    this.#files.stop();
  }

  locate(kind: string, key: string, field?: string): Place | undefined {
    return this.#files.index.locate(kind, key, field);
  }
}

/** Such as the shell's `<(helm template ...)`. */
function isStream(path: string): boolean {
  try {
    const stats = statSync(path);
    return !stats.isFile() && !stats.isDirectory();
  } catch {
    // The scan reports it.
    return false;
  }
}
