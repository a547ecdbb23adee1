import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';

/** Every program of that name on `PATH`, in order. Relative entries are left out, so the current folder never counts. */
export function findOnPath(program: string): string[] {
  const folders = new Set((process.env.PATH ?? '').split(delimiter).filter(isAbsolute));
  return [...folders].map((folder) => join(folder, program)).filter(isExecutable);
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
