import { setTimeout as sleep } from 'node:timers/promises';
import type { ApiClient } from '../../kubernetes/client.ts';
import { type ApiObject, NODES } from '../../objects/api-resource.ts';
import type { Logger } from '../../support/log.ts';
import { ZONE_LABEL } from '../../support/zones.ts';
import { watchAll } from './full-store.ts';
import { DEFAULT_WATCH_TIMING, type ListWatch } from './list-watch.ts';

/** The zone of each Node. No route depends on it, so it is no part of `Objects`. */
export class NodeZones {
  /** Whether the Nodes have been listed. */
  isLoaded = false;
  readonly #zones = new Map<string, string>();
  readonly #watch: ListWatch<ApiObject>;

  /** `onMoved` hears of each Node that gets a zone, or another. */
  constructor(client: ApiClient, log: Logger, onMoved: (nodeName: string) => void) {
    // Many installations use no zones, and may not read Nodes. The others are told when an Envoy lacks its zone.
    const quiet = log.child({}, { level: log.isLevelEnabled('debug') ? 'debug' : 'error' });
    const context = { client, log: quiet, timing: DEFAULT_WATCH_TIMING };
    const scope = { resource: NODES, options: { metadataOnly: true } };
    this.#watch = watchAll(context, scope, {
      trim: ({ metadata }) => metadata?.labels?.[ZONE_LABEL],
      write: (name, zone) => {
        const previous = this.#zones.get(name);
        if (zone) this.#zones.set(name, zone);
        else this.#zones.delete(name);
        if (zone && zone !== previous) onMoved(name);
      },
      onLoaded: () => {
        this.isLoaded = true;
      },
      onUnavailable: () => {},
    });
  }

  zoneOf(nodeName: string): string | undefined {
    return this.#zones.get(nodeName);
  }

  /** Envoys can be served without their zones, so the wait for the first list has a limit. */
  async start(): Promise<void> {
    await Promise.race([this.#watch.start(), sleep(DEFAULT_WATCH_TIMING.unreadableMs, undefined, { ref: false })]);
  }

  stop(): void {
    this.#watch.stop();
  }
}
