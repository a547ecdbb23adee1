import type { Routing } from '../answers/explain/routing.ts';
import type { Scheduler } from '../incremental/scheduler.ts';
import type { FileSource } from '../sources/files/file-source.ts';
import type { ProxyStatus } from '../xds/connection.ts';

/** What the page reads. */
export interface PageSource {
  routing: Routing;
  scheduler: Pick<Scheduler, 'whenConsistent'>;
  proxies(): readonly ProxyStatus[];
  /** Whether every source has synced and the model is complete. */
  isReady(): boolean;
  /** Set if the objects come from files. */
  files?: Pick<FileSource, 'faults' | 'duplicateKeys' | 'locate'>;
  /** The kinds of object whose changes are not arriving from the API server. */
  lostWatches(): string[];
}
