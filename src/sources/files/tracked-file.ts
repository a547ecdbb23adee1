import { asTextFault } from '../../support/text-files.ts';
import { type Document, isJson, readDocuments } from './document.ts';
import type { FileFault } from './faults.ts';
import { REMOVAL_GRACE_MS } from './limits.ts';

const NO_DOCUMENTS: readonly Document[] = [];

const EMPTIED = 'is empty, as in the middle of a save. If it should hold nothing, delete it or leave only a comment.';

/** One file: what it holds now, and what it held when it was last good. */
export class TrackedFile {
  readonly path: string;
  /** Changes when the file does. `undefined` if that cannot be relied on. */
  signature: string | undefined;
  /** Its documents as last read, whether good or not. */
  latest = NO_DOCUMENTS;
  lastGood = NO_DOCUMENTS;
  /** Its documents in the index. A file that is missing has none there, so that its objects can move. */
  applied = NO_DOCUMENTS;
  /** The faults in `latest`. */
  faults: readonly FileFault[] = [];
  /** Its clashes with other definitions, which a change to another file may end. */
  conflicts: readonly FileFault[] = [];
  isMissing = false;
  /** Until this time, a missing file may come back and one that looks cut short may grow. */
  #doubtfulUntil = 0;

  constructor(path: string) {
    this.path = path;
  }

  get isDoubtful(): boolean {
    return performance.now() < this.#doubtfulUntil;
  }

  /** The documents that should be in the index, conflicts aside. */
  get wanted(): readonly Document[] {
    if (this.isMissing) return NO_DOCUMENTS;
    return this.faults.length > 0 || this.isDoubtful ? this.lastGood : this.latest;
  }

  markMissing(): void {
    this.isMissing = true;
    this.signature = undefined;
    this.faults = [];
    this.#doubtfulUntil = performance.now() + REMOVAL_GRACE_MS;
  }

  markUnreadable(error: unknown): void {
    const { line, message } = asTextFault(error);
    this.isMissing = false;
    this.faults = [{ file: this.path, line, message }];
  }

  take(text: string): void {
    const documents = readDocuments(this.path, text, [...new Set([...this.latest, ...this.lastGood])]);
    const isSame = documents.length === this.latest.length && documents.every((item, at) => item === this.latest[at]);
    if (!isSame || this.isMissing) {
      this.#doubtfulUntil = isBeginningOf(documents, this.lastGood) ? performance.now() + REMOVAL_GRACE_MS : 0;
    }
    if (!isSame) this.latest = documents;
    this.isMissing = false;
    // An empty file is valid YAML, and suspect only if it had objects.
    const wasEmptied =
      !/\S/.test(text) && (isJson(this.path) || this.lastGood.some(({ entries }) => entries.length > 0));
    this.faults = wasEmptied
      ? [{ file: this.path, line: 1, message: EMPTIED }]
      : documents.filter((document) => !document.isSound).flatMap((document) => document.faults);
  }
}

/** The first part of a YAML file is often valid, so a save that is under way shows only in being such a part. */
function isBeginningOf(part: readonly Document[], whole: readonly Document[]): boolean {
  const last = part.length - 1;
  if (part.length === whole.length && part[last] === whole[last]) return false;
  return part.every((document, at) => (at < last ? document === whole[at] : whole[at]?.text.startsWith(document.text)));
}
