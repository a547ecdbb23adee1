import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

const LISTENING = '0A';

/** Such as `envoy (pid 412)`. It is known only on Linux, and only for processes that this user may inspect. */
export function findPortHolder(port: number): string | undefined {
  const sockets = new Set(['tcp', 'tcp6'].flatMap((table) => listeningSockets(table, port)));
  if (sockets.size === 0) return undefined;
  const pids = attempt(() => readdirSync('/proc'), []).filter((name) => /^\d+$/.test(name));
  const holder = pids.find((pid) => openFiles(pid).some((file) => sockets.has(file)));
  if (holder === undefined) return undefined;
  const name = attempt(() => readFileSync(`/proc/${holder}/comm`, 'utf8').trim(), 'a process');
  return `${name} (pid ${holder})`;
}

function listeningSockets(table: string, port: number): string[] {
  const rows = attempt(() => readFileSync(`/proc/net/${table}`, 'utf8'), '').split('\n');
  return rows.flatMap((row) => {
    const [, local = '', , state, , , , , , inode] = row.trim().split(/\s+/);
    const localPort = Number.parseInt(local.slice(local.indexOf(':') + 1), 16);
    return state === LISTENING && localPort === port ? [`socket:[${inode}]`] : [];
  });
}

function openFiles(pid: string): string[] {
  const descriptors = attempt(() => readdirSync(`/proc/${pid}/fd`), []);
  return descriptors.map((fd) => attempt(() => readlinkSync(`/proc/${pid}/fd/${fd}`), ''));
}

/** Anything in /proc may be absent, forbidden, or gone by the time that it is read. */
function attempt<T>(read: () => T, fallback: T): T {
  try {
    return read();
  } catch {
    return fallback;
  }
}
