import type { HttpSettings } from './http-settings.ts';
import type { ObjectRef } from './owner.ts';
import type { Telemetry } from './telemetry.ts';

/** The id of the fleet that is installed with the controller. */
export const MAIN_FLEET = 'main';

/** Proxies that share one configuration. They get nothing of any other fleet's. */
export interface Fleet {
  id: string;
  /** It is told of the faults that concern all of the fleet's hosts. */
  owner: ObjectRef;
  /** Listen on IPv6 too, unless the proxy says that it cannot. */
  ipv6: boolean;
  /** Never listen on IPv6, whatever the proxy says. */
  ipv6Disabled: boolean;
  http: HttpSettings;
  telemetry: Telemetry;
}

/** The key of something whose name is unique only within its fleet. The main fleet's are just their names. */
export function keyInFleet(fleet: string, name: string): string {
  return fleet === MAIN_FLEET ? name : `${fleet}|${name}`;
}
