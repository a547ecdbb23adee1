import { createHash } from 'node:crypto';
import { describeFault, describePlace, type FileFault } from '../sources/files/faults.ts';
import type { PageSource } from './source.ts';

const REFRESH_MS = 60_000;
const MAX_REFUSED_FILES = 3;

export interface Status {
  /** Changes whenever anything that the page shows may have, apart from its Envoys. */
  revision: string;
  proxies: number;
  inSync: number;
  /** False while the first objects are still being read. */
  ready: boolean;
  /** The kinds of object whose changes are not arriving from the API server. */
  lostWatches: string[];
  /** The first few, each as `file:line` of its first fault. */
  refusedFiles: string[];
  refusedFileCount: number;
}

function firstOfEachFile(faults: readonly FileFault[]): FileFault[] {
  const byFile = new Map<string, FileFault>();
  for (const fault of faults) if (!byFile.has(fault.file)) byFile.set(fault.file, fault);
  return [...byFile.values()];
}

/** The page polls this, so it must not grow with the model. `batches` changes whenever the model may have. */
export function statusOf(source: PageSource, batches: string): Status {
  const proxies = source.proxies();
  const faults = source.files?.faults ?? [];
  const refused = firstOfEachFile(faults);
  // Files are refused, and certificates expire, without any change to the model.
  const faultsMark = createHash('sha256').update(faults.map(describeFault).join('\n')).digest('hex').slice(0, 12);
  return {
    revision: `${batches}-${faultsMark}-${Math.floor(Date.now() / REFRESH_MS)}`,
    proxies: proxies.length,
    inSync: proxies.filter(({ inSync }) => inSync).length,
    ready: source.isReady(),
    lostWatches: source.lostWatches(),
    refusedFiles: refused.slice(0, MAX_REFUSED_FILES).map(describePlace),
    refusedFileCount: refused.length,
  };
}
