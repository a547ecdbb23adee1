// The files that a container sees: a read-only root with this machine's system programs and the given mounts.
import { chmodSync, existsSync, mkdirSync, mkdtempSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratch } from '../scratch.ts';

export interface Mount {
  /** On this machine. */
  source: string;
  /** In the container. */
  path: string;
  isWritable?: boolean;
}

const KERNEL = ['/dev', '/proc', '/sys'];
const SYSTEM = ['/bin', '/lib', '/lib64', '/usr', '/etc/alternatives', '/etc/ld.so.cache', '/etc/ssl'];

function makeMountPoint(source: string, target: string): void {
  const isFolder = statSync(source).isDirectory();
  mkdirSync(isFolder ? target : dirname(target), { recursive: true });
  if (!isFolder) writeFileSync(target, '');
}

function fstabLine(source: string, target: string, options: string): string {
  const paths = [source, target].map((path) => path.replaceAll(' ', '\\040'));
  return `${paths.join(' ')} none ${options}\n`;
}

/** In a user namespace, a mount is refused if it would drop its source's nosuid or nodev. */
const optionsOf = (isWritable = false): string => `rbind,nosuid,nodev,${isWritable ? 'rw' : 'ro'}`;

/** The command, changed so that it runs in a new root folder. The mounts exist only in its own mount namespace. */
export function inRootFolder(mounts: Mount[], command: string[]): string[] {
  const root = mkdtempSync(join(scratch, 'root-'));
  chmodSync(root, 0o755);
  const system: Mount[] = SYSTEM.filter((path) => existsSync(path)).map((path) => ({ source: path, path }));
  const entries = [
    ...KERNEL.map((path) => ({ source: path, path, options: 'rbind' })),
    ...[...system, ...mounts].map((mount) => ({ ...mount, options: optionsOf(mount.isWritable) })),
  ];
  let fstab = fstabLine(root, root, optionsOf());
  for (const { source, path, options } of entries) {
    makeMountPoint(source, join(root, path));
    fstab += fstabLine(source, join(root, path), options);
  }
  writeFileSync(`${root}.fstab`, fstab);
  const enter = 'mount --all --fstab "$0.fstab"; exec chroot "$0" "$@"';
  return ['unshare', '--mount', 'sh', '-ec', enter, root, ...command];
}
