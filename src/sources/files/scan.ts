import { type Dirent, lstatSync, readdirSync, readlinkSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, isAbsolute, join, parse, sep } from 'node:path';

const MAX_LINKS = 40;
/** A file changed this recently could change again within the same tick of a coarse file-system clock. */
const CLOCK_TICK_MS = 2000;

/** Told what a scan depends on, before the scan looks at it. */
export interface ScanObserver {
  /** The entries of this real folder matter. `shownAs` is the path by which the user reaches it. */
  folder(real: string, shownAs: string): void;
  /** This entry of a real folder is a step on the way to a file or folder. */
  step(real: string, name: string): void;
}

/** A file to read, or a path that could not be looked at. */
export type Sighting = { signature: string | undefined } | { error: unknown };

/** Leaves out hidden entries, and the lock and auto-save files of editors. Their backups have other endings. */
export function isVisible(name: string): boolean {
  return !/^[.#~]/.test(name);
}

export function isManifestName(name: string): boolean {
  return isVisible(name) && /\.(ya?ml|json)$/i.test(name);
}

export function isAbsence(error: unknown): boolean {
  const { code } = error as NodeJS.ErrnoException;
  return code === 'ENOENT' || code === 'ENOTDIR' || code === 'ELOOP';
}

export function sight(stats: Stats): Sighting {
  const isSettled = Date.now() - stats.ctimeMs > CLOCK_TICK_MS;
  return { signature: isSettled ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : undefined };
}

/** The files under `roots`, in a fixed order, each once however many links lead to it. */
export function scan(roots: readonly string[], observer?: ScanObserver): Map<string, Sighting> {
  const found = new Map<string, Sighting>();
  const visited = new Set<string>();

  /** `entry` is absent for a root, which is read whatever its name. */
  const visit = (path: string, location: string, entry?: Dirent): void => {
    try {
      const mayBeLink = entry?.isSymbolicLink() ?? true;
      if (mayBeLink && observer) reportSteps(location, observer);
      const real = mayBeLink ? realpathSync.native(location) : location;
      if (visited.has(real)) return;
      const stats = statSync(real);
      if (stats.isDirectory()) {
        visited.add(real);
        visitFolder(path, real);
      } else if (stats.isFile() && (!entry || isManifestName(entry.name))) {
        visited.add(real);
        found.set(path, sight(stats));
      }
    } catch (error) {
      if (!entry || !isAbsence(error)) found.set(path, { error });
    }
  };
  const visitFolder = (path: string, real: string): void => {
    observer?.folder(real, path);
    const entries = readdirSync(real, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    for (const entry of entries) {
      const matters = entry.isFile() ? isManifestName(entry.name) : isVisible(entry.name);
      if (matters) visit(join(path, entry.name), join(real, entry.name), entry);
    }
  };

  for (const root of roots) visit(root, isAbsolute(root) ? root : `${process.cwd()}${sep}${root}`);
  return found;
}

/** Follows a path as the kernel does, since swapping any folder or link on the way changes what it leads to. */
function reportSteps(path: string, observer: ScanObserver): void {
  let folder = parse(path).root;
  let links = 0;
  const names = path.slice(folder.length).split(sep);
  for (let name = names.shift(); name !== undefined && links < MAX_LINKS; name = names.shift()) {
    if (name === '..') folder = dirname(folder);
    if (name === '..' || name === '.' || name === '') continue;
    observer.step(folder, name);
    const next = join(folder, name);
    if (!lstatSync(next).isSymbolicLink()) {
      folder = next;
      continue;
    }
    links++;
    const target = readlinkSync(next);
    const { root } = parse(target);
    if (root !== '') folder = root;
    names.unshift(...target.slice(root.length).split(sep));
  }
}
