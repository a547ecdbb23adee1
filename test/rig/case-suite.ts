// Cases as node:test tests.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, describe, it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { CORE_SCHEMA, load as loadYaml, mergeTag } from 'js-yaml';
import { messageOf } from '../../src/support/errors.ts';
import { Case } from './case.ts';
import type { CaseSpec } from './case-spec.ts';
import { hasIPv6 } from './network.ts';
import { assertCleanLog } from './portico.ts';
import { type Stack, startStack } from './subjects.ts';

const CASES_AT_ONCE = 8;

/** Cases by name. A function is called only if its case is selected, and its failure is that case's alone. */
export type Cases = Record<string, CaseSpec | (() => CaseSpec)>;

/** The YAML files of test/cases/FOLDER. */
export function casesIn(folder: string): Cases {
  const root = fileURLToPath(new URL(`../cases/${folder}`, import.meta.url));
  const files = readdirSync(root).filter((file) => /\.ya?ml$/.test(file));
  const read = (file: string): CaseSpec =>
    loadYaml(readFileSync(join(root, file), 'utf8'), { schema: CORE_SCHEMA.withTags(mergeTag) }) as CaseSpec;
  return Object.fromEntries(files.sort().map((file) => [file.replace(/\.ya?ml$/, ''), () => read(file)]));
}

/** Declares a failing test for each malformed case, and returns the others. */
function load(entries: [string, Cases[string]][]): [string, Case][] {
  return entries.flatMap(([name, spec]): [string, Case][] => {
    try {
      return [[name, new Case(typeof spec === 'function' ? spec() : spec)]];
    } catch (error) {
      it(name, () => Promise.reject(new Error(messageOf(error))));
      return [];
    }
  });
}

/**
 * Declares a test for each case that `$CASES` selects, and one for Portico's log. It starts the cluster and Portico,
 * so a file calls it once.
 */
export function testCases(cases: Cases, porticoFlags: string[] = []): void {
  if (Object.keys(cases).length === 0) throw new Error('there are no cases');
  const selection = new RegExp(process.env.CASES ?? '');
  const selected = Object.entries(cases).filter(([name]) => selection.test(name));
  if (selected.length === 0) it('the cases', { skip: `none matches ${selection}` });
  const loaded = load(selected);
  if (loaded.length === 0) return;

  describe('cases', () => {
    let stack: Stack;
    before(async () => {
      stack = await startStack(porticoFlags);
    });

    const declare = (alone: boolean): void => {
      for (const [name, one] of loaded) {
        const skip = one.needsIPv6 && !hasIPv6 && 'this kernel gives the private network no IPv6';
        if (one.alone === alone) it(name, { skip }, () => one.run(stack.subject));
      }
    };
    describe('side by side', { concurrency: CASES_AT_ONCE }, () => declare(false));
    describe('one at a time', () => declare(true));

    it('the subject still runs, and has logged no NACK and no error', () => {
      stack.subject.assertRunning();
      assertCleanLog(stack.subject);
    });
  });
}
