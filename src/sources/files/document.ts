import type { FieldPath } from '../../objects/field-path.ts';
import type { RefusedPolicy } from '../../objects/route-policy/kind.ts';
import { splitDocuments } from '../../support/split-documents.ts';
import { TextFault } from '../../support/text-files.ts';
import type { DefinedObject } from './definition-index.ts';
import { type DuplicateKey, duplicateKeys } from './duplicate-keys.ts';
import type { FileFault, Place } from './faults.ts';
import { MAX_ALIAS_VALUES } from './limits.ts';
import { type DocumentContents, readManifest } from './manifests.ts';
import { checkJson, parseLargeJson, withoutComments } from './parse-json.ts';
import { type Parsed, parseYaml, parseYamlBatch, TooManyAliases } from './parse-yaml.ts';
import { lineOf, type Outline, outlineOf } from './positions.ts';
import { isServiceList, readServiceList } from './service-list.ts';

const BATCH_SIZE = 100;
const NONE: readonly never[] = [];

/** One document of a file, read and checked. */
export class Document {
  readonly file: string;
  readonly text: string;
  /** The line of the file on which it begins, which changes when the text above it does. */
  line = 1;
  readonly entries: readonly DefinedObject[];
  /** What closes the targets of its RoutePolicies while its file is refused. */
  readonly standIns: readonly RefusedPolicy[] = NONE;
  /** How much of the file's allowance for aliases it uses. */
  aliasValues = 0;
  /** Their lines are counted within the document. */
  readonly #faults: readonly { line: number; message: string }[];
  readonly #duplicates: readonly DuplicateKey[] = NONE;
  #outline: WeakRef<Outline> | undefined;

  constructor(file: string, text: string, parseText: () => Parsed) {
    this.file = file;
    this.text = text;
    try {
      const parsed = parseText();
      if (parsed.hasDuplicateKeys) this.#duplicates = duplicateKeys(this.#outlined());
      const { entries, faults, standIns } = this.#read(parsed);
      if (standIns.length > 0) this.standIns = standIns;
      // An array that has been pushed to holds room for more.
      this.entries = [...entries];
      const placed = faults.map(({ path, message }) => ({ line: this.#lineOf(path), message }));
      this.#faults = placed.length === 0 ? NONE : placed.sort((a, b) => a.line - b.line);
    } catch (error) {
      if (!(error instanceof TextFault)) throw error;
      this.entries = [];
      this.#faults = [{ line: error.line, message: error.message }];
      if (error instanceof TooManyAliases) this.aliasValues = Number.POSITIVE_INFINITY;
    }
  }

  get isSound(): boolean {
    return this.#faults.length === 0;
  }

  get faults(): FileFault[] {
    return this.#inFile(this.#faults);
  }

  /** Unlike faults, these do not keep the document from being served. */
  get duplicateKeys(): FileFault[] {
    return this.#inFile(this.#duplicates);
  }

  locate(path: FieldPath): Place {
    return { file: this.file, line: this.line + this.#lineOf(path) - 1 };
  }

  #inFile(found: readonly { line: number; message: string }[]): FileFault[] {
    return found.map(({ line, message }) => ({ file: this.file, line: this.line + line - 1, message }));
  }

  #read({ value, aliasValues }: Parsed): DocumentContents {
    this.aliasValues = aliasValues;
    const found: DocumentContents = { entries: [], faults: [], standIns: [] };
    if (value != null && typeof value !== 'object') {
      found.faults.push({ path: [], message: 'holds bare text, not an object. Check that the file is complete.' });
    } else if (isServiceList(value, this.file)) {
      readServiceList(value, found);
    } else {
      readManifest(value, [], found);
    }
    return found;
  }

  #lineOf(path: FieldPath): number {
    return lineOf(this.#outlined(), path);
  }

  #outlined(): Outline {
    const outline = this.#outline?.deref() ?? outlineOf(isJson(this.file) ? withoutComments(this.text) : this.text);
    this.#outline = new WeakRef(outline);
    return outline;
  }
}

/** Reads a file's documents. Those that `previous` holds unchanged are not parsed again. */
export function readDocuments(file: string, text: string, previous: readonly Document[]): Document[] {
  const unclaimed = new Map(previous.filter((known) => known.isSound).map((known) => [known.text, known]));
  const parts = splitDocuments(text).map(({ text, line }) => {
    const known = unclaimed.get(text);
    if (known) unclaimed.delete(text);
    // A slice of a string keeps the whole alive, so without a copy each edit would retain a version of the file.
    return { known, text: known?.text ?? structuredClone(text), line };
  });
  const documents: Document[] = [];
  let aliasBudget = MAX_ALIAS_VALUES;
  for (let start = 0; start < parts.length; start += BATCH_SIZE) {
    const batch = parts.slice(start, start + BATCH_SIZE);
    const fresh = batch.filter(({ known }) => !known).map(({ text }) => text);
    const parsed = fresh.length > 1 && !isJson(file) ? parseYamlBatch(fresh) : undefined;
    for (const { known, text, line } of batch) {
      const isReusable = known !== undefined && known.aliasValues <= aliasBudget;
      const document = isReusable
        ? known
        : new Document(file, text, () => parsed?.get(text) ?? parse(file, text, aliasBudget));
      document.line = line;
      documents.push(document);
      aliasBudget -= document.aliasValues;
      if (aliasBudget < 0) return documents;
    }
  }
  return documents;
}

function parse(file: string, text: string, aliasBudget: number): Parsed {
  const value = parseLargeJson(text);
  if (value !== undefined) return { value, aliasValues: 0 };
  if (!isJson(file)) return parseYaml(text, aliasBudget);
  checkJson(text);
  return parseYaml(withoutComments(text), aliasBudget);
}

export function isJson(file: string): boolean {
  return /\.json$/i.test(file);
}
