import { type FSWatcher, lstatSync, watch } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../../support/errors.ts';
import type { Logger } from '../../support/log.ts';
import { isAbsence, isManifestName, isVisible, type Sighting, scan, sight } from './scan.ts';

/** A save is several events. It is taken to be over after this long without one, or after the longer time at most. */
const QUIET_MS = 10;
const LONGEST_WAIT_MS = 250;
/** Network file systems send no events, so everything is also scanned now and then, for a bounded share of the time. */
const SHORTEST_POLL_MS = 2000;
const POLL_SHARE = 0.002;

interface WatchedFolder {
  watcher: FSWatcher | undefined;
  /** Set if the folder's own files are served. */
  shownAs?: string;
  /** The entries that lead to files or folders. */
  steps: Set<string>;
}

/** `isComplete` says that a file which is not listed has gone. */
export type SightingsListener = (sightings: Map<string, Sighting>, isComplete: boolean) => void;

/**
 * Watches folders rather than files, since a rename or a symlink swap leaves the old file untouched. An event for a
 * plain file costs one look at that file; any other change leads to a full scan.
 *
 * The folders on the way to a path are watched too. chokidar does not do that, so it misses a link such as `current`
 * that is turned to a new release, or a parent folder that is replaced, and every edit after that.
 */
export class Watcher {
  readonly #roots: readonly string[];
  readonly #log: Logger;
  readonly #listener: SightingsListener;
  #folders = new Map<string, WatchedFolder>();
  /** The real paths of the folders whose files are served. */
  #subfolders = new Set<string>();
  readonly #touched = new Map<string, string>();
  #needsScan = false;
  #firstEvent: number | undefined;
  #quietTimer: NodeJS.Timeout | undefined;
  #pollTimer: NodeJS.Timeout | undefined;
  #hasWarned = false;

  constructor(roots: readonly string[], log: Logger, listener: SightingsListener) {
    this.#roots = roots;
    this.#log = log;
    this.#listener = listener;
  }

  /** Scans everything and watches it from then on. */
  scan(): Map<string, Sighting> {
    const began = performance.now();
    // Watches are made anew, because a folder may be another one under the same name. The old ones cover the gap.
    const old = this.#folders;
    this.#folders = new Map();
    this.#subfolders = new Set();
    const sightings = scan(this.#roots, {
      folder: (real, shownAs) => {
        this.#watch(real).shownAs = shownAs;
        this.#subfolders.add(real);
      },
      step: (real, name) => void this.#watch(real).steps.add(name),
    });
    for (const { watcher } of old.values()) watcher?.close();

    clearTimeout(this.#pollTimer);
    const interval = Math.max(SHORTEST_POLL_MS, (performance.now() - began) / POLL_SHARE);
    this.#pollTimer = setTimeout(() => this.#scanSoon(), interval);
    return sightings;
  }

  close(): void {
    clearTimeout(this.#quietTimer);
    clearTimeout(this.#pollTimer);
    for (const { watcher } of this.#folders.values()) watcher?.close();
    this.#folders.clear();
  }

  #watch(real: string): WatchedFolder {
    const known = this.#folders.get(real);
    if (known) return known;
    const folder: WatchedFolder = { watcher: undefined, steps: new Set() };
    this.#folders.set(real, folder);
    try {
      folder.watcher = watch(real, (_event, name) => this.#onEvent(real, name));
      folder.watcher.on('error', () => this.#scanSoon());
    } catch (error) {
      // A parent folder that may be entered but not read is common, and rarely changes.
      const isHarmless = isAbsence(error) || (error as NodeJS.ErrnoException).code === 'EACCES';
      if (isHarmless || this.#hasWarned) return folder;
      this.#hasWarned = true;
      this.#log.warn(`Cannot watch ${real}, so edits will take seconds to be noticed: ${messageOf(error)}.`);
    }
    return folder;
  }

  #onEvent(real: string, name: string | null): void {
    const folder = this.#folders.get(real);
    if (name === null || folder?.steps.has(name)) {
      this.#scanSoon();
    } else if (folder?.shownAs !== undefined && isVisible(name)) {
      this.#touched.set(join(real, name), join(folder.shownAs, name));
      this.#reportSoon();
    }
  }

  #scanSoon(): void {
    this.#needsScan = true;
    this.#reportSoon();
  }

  #reportSoon(): void {
    this.#firstEvent ??= performance.now();
    if (performance.now() - this.#firstEvent > LONGEST_WAIT_MS && this.#quietTimer) return;
    clearTimeout(this.#quietTimer);
    this.#quietTimer = setTimeout(() => this.#report(), QUIET_MS);
  }

  #report(): void {
    const sightings = this.#needsScan ? undefined : this.#lookAtTouched();
    this.#touched.clear();
    this.#needsScan = false;
    this.#firstEvent = undefined;
    this.#quietTimer = undefined;
    this.#listener(sightings ?? this.scan(), sightings === undefined);
  }

  /** `undefined` if more than plain files have changed. */
  #lookAtTouched(): Map<string, Sighting> | undefined {
    const sightings = new Map<string, Sighting>();
    for (const [real, shownAs] of this.#touched) {
      if (this.#subfolders.has(real)) return undefined;
      const isManifest = isManifestName(basename(real));
      try {
        const stats = lstatSync(real);
        if (!stats.isFile()) return undefined;
        if (isManifest) sightings.set(shownAs, sight(stats));
      } catch (error) {
        if (isManifest) sightings.set(shownAs, { error });
      }
    }
    return sightings;
  }
}
