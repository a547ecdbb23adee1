// FileSource passes over Deployments, and a pipe can be read only once, so here each text goes to both readers.

import { createReadStream, existsSync, statSync } from 'node:fs';
import { FileFaults, STANDARD_INPUT } from '../../sources/files/faults.ts';
import { FileSet } from '../../sources/files/file-set.ts';
import { MAX_ALIAS_VALUES } from '../../sources/files/limits.ts';
import { parseLargeJson } from '../../sources/files/parse-json.ts';
import { parseYaml } from '../../sources/files/parse-yaml.ts';
import { scan } from '../../sources/files/scan.ts';
import { silentLogger } from '../../support/log.ts';
import { splitDocuments } from '../../support/split-documents.ts';
import { asTextFault, readFileText, readStreamText, TextFault } from '../../support/text-files.ts';
import { showProgress } from '../progress.ts';
import type { Inventory } from './inventory.ts';
import { emptyInventory, giveDefaultClass } from './inventory.ts';
import { type Workload, workloadsIn } from './workloads.ts';

function isPipe(path: string): boolean {
  const stats = existsSync(path) ? statSync(path) : undefined;
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

/** For each file's name, a way to read it. */
function textsAt(paths: readonly string[]): Map<string, () => Promise<string>> {
  const texts = new Map<string, () => Promise<string>>();
  const roots: string[] = [];
  for (const path of new Set(paths)) {
    if (path === '-') texts.set(STANDARD_INPUT, () => readStreamText(process.stdin));
    else if (isPipe(path)) texts.set(path, () => readStreamText(createReadStream(path)));
    else roots.push(path);
  }
  for (const [path, sighting] of scan(roots)) {
    texts.set(path, async () => {
      if ('error' in sighting) throw sighting.error;
      return readFileText(path);
    });
  }
  return texts;
}

function workloadsInText(file: string): Workload[] {
  const mayHoldOne = (text: string): boolean =>
    text.includes('containers') && /nginx-ingress-controller|ingress-nginx\/controller|portico/.test(text);
  if (!mayHoldOne(file)) return [];
  const workloads: Workload[] = [];
  let aliasBudget = MAX_ALIAS_VALUES;
  for (const { text } of splitDocuments(file).filter((document) => mayHoldOne(document.text))) {
    try {
      const json = parseLargeJson(text);
      const parsed = json === undefined ? parseYaml(text, aliasBudget) : { value: json, aliasValues: 0 };
      aliasBudget -= parsed.aliasValues;
      workloads.push(...workloadsIn(parsed.value));
    } catch (error) {
      if (!(error instanceof TextFault)) throw error;
      // The other reader reports it.
      break;
    }
  }
  return workloads;
}

/** Rejects if a path cannot be read. What is wrong inside a file is listed in `faults`. */
export async function readFiles(paths: readonly string[]): Promise<Inventory & { isEmpty: boolean }> {
  return readTexts(textsAt(paths));
}

/** `texts` has a way to read each, by what faults are to call it. */
export async function readTexts(
  texts: ReadonlyMap<string, () => Promise<string>>,
): Promise<Inventory & { isEmpty: boolean }> {
  const inventory = emptyInventory();
  const files = new FileSet(inventory.objects, silentLogger);
  let isEmpty = true;
  for (const [file, read] of texts) {
    showProgress(`Reading ${file}`);
    try {
      const text = await read();
      isEmpty &&= !/\S/.test(text);
      await files.addStream(file, Promise.resolve(text));
      inventory.workloads.push(...workloadsInText(text));
    } catch (error) {
      const { line, message } = asTextFault(error);
      if (!(error instanceof TextFault)) throw new FileFaults([{ file, line, message }]);
      isEmpty = false;
      inventory.faults.push({ file, line, message });
    }
  }
  files.load(new Map(), true);
  inventory.graph.settle();
  return {
    ...inventory,
    isEmpty,
    faults: [...inventory.faults, ...files.faults],
    duplicateKeys: files.duplicateKeys,
    locate: (kind, key, field) => files.index.locate(kind, key, field),
  };
}

/** The files as a cluster that held nothing else would store them. */
export function onTheirOwn(files: Inventory): Inventory {
  const keys = [...files.objects.ingresses.entries()].map(([key]) => key);
  const defaulted = giveDefaultClass(files.objects, keys);
  files.graph.settle();
  return { ...files, defaulted };
}
