import type { Objects } from '../../objects/objects.ts';
import type { Logger } from '../../support/log.ts';
import { readFileText } from '../../support/text-files.ts';
import { DefinitionIndex, type Edit, editBetween } from './definition-index.ts';
import type { Document } from './document.ts';
import { describeFault, type FileFault, FileFaults } from './faults.ts';
import { Publisher } from './publisher.ts';
import { isAbsence, type Sighting } from './scan.ts';
import { TrackedFile } from './tracked-file.ts';

const FAULTS_LOGGED = 10;
const DOUBT_POLL_MS = 50;

/** Decides which contents of which files are served. */
export class FileSet {
  readonly index = new DefinitionIndex();
  readonly #publisher: Publisher;
  readonly #log: Logger;
  readonly #files = new Map<string, TrackedFile>();
  /** Pipes, which are read once and never scanned. */
  readonly #streams = new Set<TrackedFile>();
  /** The files whose latest contents are not being served, each with the faults last logged for it. */
  readonly #unsettled = new Map<TrackedFile, string>();
  #doubtTimer: NodeJS.Timeout | undefined;

  constructor(objects: Objects, log: Logger) {
    this.#publisher = new Publisher(objects, this.index);
    this.#log = log;
  }

  get faults(): FileFault[] {
    return [...this.#unsettled.keys()].flatMap((file) => [...file.faults, ...file.conflicts]);
  }

  /** Of the contents that are served. */
  get duplicateKeys(): FileFault[] {
    const documents = [...this.#streams, ...this.#files.values()].flatMap((file) => file.applied);
    return documents.flatMap((document) => document.duplicateKeys);
  }

  async addStream(name: string, text: Promise<string>): Promise<void> {
    const file = new TrackedFile(name);
    this.#streams.add(file);
    try {
      file.take(await text);
    } catch (error) {
      file.markUnreadable(error);
    }
  }

  /** The first reading. Unless `tolerant`, any fault is thrown before anything is written. */
  load(sightings: Map<string, Sighting>, tolerant: boolean): void {
    for (const [path, sighting] of sightings) this.#read(path, sighting);
    const files = [...this.#streams, ...this.#files.values()];
    const edits = files.map((file) => ({ outgoing: [], incoming: file.latest }));
    const conflicts = byFile(this.index.apply(edits));
    for (const file of files) {
      file.applied = file.latest;
      file.lastGood = file.latest;
      file.conflicts = conflicts.get(file.path) ?? [];
      if (file.faults.length + file.conflicts.length > 0) this.#unsettled.set(file, '');
    }
    if (!tolerant && this.#unsettled.size > 0) throw new FileFaults(this.faults);
    this.#publisher.publish(edits);
    for (const file of files) this.#logDuplicateKeys(file.applied);
  }

  update(sightings: Map<string, Sighting>, isComplete: boolean): void {
    for (const [path, sighting] of sightings) {
      if ('error' in sighting && isAbsence(sighting.error)) this.#markMissing(this.#files.get(path));
      else this.#markUnsettled(this.#read(path, sighting));
    }
    for (const [path, file] of isComplete ? this.#files : []) {
      if (!sightings.has(path)) this.#markMissing(file);
    }
    this.#settle();
  }

  stop(): void {
    clearTimeout(this.#doubtTimer);
    this.#publisher.stop();
  }

  /** Returns the file if it may have changed. */
  #read(path: string, sighting: Sighting): TrackedFile | undefined {
    const file = this.#files.get(path) ?? new TrackedFile(path);
    this.#files.set(path, file);
    const signature = 'signature' in sighting ? sighting.signature : undefined;
    if (signature !== undefined && signature === file.signature) return undefined;
    file.signature = undefined;
    try {
      if ('error' in sighting) throw sighting.error;
      file.take(readFileText(path));
      file.signature = signature;
    } catch (error) {
      file.markUnreadable(error);
    }
    return file;
  }

  #markMissing(file: TrackedFile | undefined): void {
    if (!file || file.isMissing) return;
    file.markMissing();
    this.#markUnsettled(file);
    this.#log.warn({ file: file.path }, `${file.path} is gone. Its objects will be removed unless it comes back.`);
  }

  #markUnsettled(file: TrackedFile | undefined): void {
    if (file && !this.#unsettled.has(file)) this.#unsettled.set(file, '');
  }

  #settle(): void {
    const files = [...this.#unsettled.keys()];
    // Noted first, so that a doubt which ends during this round still gets a round of its own.
    const doubtful = new Set(files.filter((file) => file.isDoubtful));
    this.#applyWanted(files);
    const refused = files.filter((file) => file.latest !== file.lastGood && (!file.isMissing || doubtful.has(file)));
    this.#publisher.standIn(refused.flatMap((file) => file.latest).flatMap((document) => document.standIns));
    for (const file of files) {
      const faults = [...file.faults, ...file.conflicts];
      if (faults.length > 0) this.#logFaults(file, faults);
      else if (!doubtful.has(file)) this.#markSettled(file);
    }
    clearTimeout(this.#doubtTimer);
    if (doubtful.size > 0) this.#doubtTimer = setTimeout(() => this.#settle(), DOUBT_POLL_MS);
  }

  /** Tries all changes together, so that an object can move. Files that conflict step back, and the rest try again. */
  #applyWanted(files: readonly TrackedFile[]): void {
    const plans = new Map<TrackedFile, readonly Document[]>();
    for (const file of files) {
      file.conflicts = [];
      if (file.wanted !== file.applied) plans.set(file, file.wanted);
    }
    while (plans.size > 0) {
      const edits: Edit[] = [...plans].map(([file, documents]) => editBetween(file.applied, documents));
      const conflicts = byFile(this.index.apply(edits));
      if (conflicts.size === 0) {
        this.#publisher.publish(edits);
        break;
      }
      this.index.undo(edits);
      for (const [file, documents] of plans) {
        const faults = conflicts.get(file.path);
        if (!faults) continue;
        file.conflicts = faults;
        if (documents === file.lastGood || file.applied === file.lastGood) plans.delete(file);
        else plans.set(file, file.lastGood);
      }
    }
    for (const [file, documents] of plans) {
      file.applied = documents;
      if (file.isMissing || documents === file.lastGood) continue;
      this.#logDuplicateKeys(editBetween(file.lastGood, documents).incoming);
      file.lastGood = documents;
      this.#log.info({ file: file.path }, `Applied ${file.path}.`);
    }
  }

  #logDuplicateKeys(documents: readonly Document[]): void {
    for (const found of documents.flatMap((document) => document.duplicateKeys).slice(0, FAULTS_LOGGED)) {
      this.#log.warn({ file: found.file, line: found.line }, describeFault(found));
    }
  }

  #markSettled(file: TrackedFile): void {
    if (file.isMissing) this.#files.delete(file.path);
    else if (this.#unsettled.get(file)) this.#log.info({ file: file.path }, `${file.path} has no faults now.`);
    this.#unsettled.delete(file);
  }

  #logFaults(file: TrackedFile, faults: readonly FileFault[]): void {
    const shown = faults.slice(0, FAULTS_LOGGED);
    const summary = shown.map(describeFault).join('\n');
    if (this.#unsettled.get(file) === summary) return;
    this.#unsettled.set(file, summary);
    const outcome = file.applied.length > 0 ? "The file's last good contents stay in use." : 'The file is not in use.';
    for (const fault of shown)
      this.#log.warn({ file: fault.file, line: fault.line }, `${describeFault(fault)} ${outcome}`);
  }
}

function byFile(faults: readonly FileFault[]): Map<string, FileFault[]> {
  const groups = new Map<string, FileFault[]>();
  for (const fault of faults) {
    const group = groups.get(fault.file) ?? [];
    group.push(fault);
    groups.set(fault.file, group);
  }
  return groups;
}
