import { keyInFleet } from './fleet.ts';
import type { Route } from './route.ts';
import { EVERY_PATH } from './route.ts';

/** The name of the host that takes every request that no other host names. */
export const CATCH_ALL = '_';

/** What the name of a wildcard begins with if it spans any number of labels. */
export const ANY_DEPTH = '**.';

/** The table of a fleet whose ports all serve the same hosts. */
export const SHARED_TABLE = '';

export interface Host {
  fleet: string;
  /**
   * A table is the set of hosts that a port's requests choose from. Each has a `CATCH_ALL`, and a name of
   * letters, digits and dashes.
   */
  table: string;
  /** A DNS name, `*.` and a name for any one label under it, `ANY_DEPTH` and a name, or `CATCH_ALL`. */
  name: string;
  /** The key of its own `ServerName`, if it has one. */
  serverName?: string;
  /** The last one matches every request. */
  routes: Route[];
}

/** Neither a wildcard nor the catch-all. */
export function isExactName(name: string): boolean {
  return name !== CATCH_ALL && !name.startsWith('*');
}

/** As people write it, with `*.` for either kind of wildcard. */
export function spellHostName(name: string): string {
  return name.replace(ANY_DEPTH, '*.');
}

export type HostAddress = Pick<Host, 'fleet' | 'table' | 'name'>;

/** What tells a host from the fleet's others. No request's Host has a space, so none can pass for another table's. */
export function nameInTable(table: string, name: string): string {
  return table === SHARED_TABLE ? name : `table ${table} ${name}`;
}

export function hostKey({ fleet, table, name }: HostAddress): string {
  return keyInFleet(fleet, nameInTable(table, name));
}

/** Stands in for the routes of a host that a bug has kept from being built, whose guards must not be lost. */
export function closedRoutes(): Route[] {
  const cause = "the host is closed by a bug in Portico; see the controller's log";
  const action = { kind: 'reply', status: 503, cause } as const;
  return [{ logName: '-', labels: {}, path: EVERY_PATH, when: [], action, responseHeaders: [] }];
}
