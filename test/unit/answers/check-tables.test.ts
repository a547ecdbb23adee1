import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { IDLE_WHEN } from '../../../src/answers/check/as-in-nginx.ts';
import { DIFFERS_WHEN } from '../../../src/answers/check/differences.ts';
import { GENERAL_DIFFERENCES, ROWS_WITH_FINDINGS } from '../../../src/answers/check/general.ts';
import { FINDING_REASONS } from '../../../src/answers/check/report.ts';
import { SNIPPET_DIFFERENCES } from '../../../src/answers/check/snippet-differences.ts';
import { DRAINING_SETTINGS } from '../../../src/answers/check/tls-risks.ts';
import { optionNamed } from '../../../src/answers/check/written.ts';
import { DROPS_UNLESS, READ_ONLY_WITH, REFUSES_UNLESS } from '../../../src/ingress/options/nginx-values.ts';

const page = (name: string) => readFileSync(new URL(`../../../docs/${name}`, import.meta.url), 'utf8');

/** The first cell of each row under a heading of docs/differences.md. */
function rowsUnder(heading: string): string[] {
  const section = page('differences.md').split(`\n## ${heading}\n`)[1]?.split('\n## ')[0] ?? '';
  const cells = [...section.matchAll(/^\| (.*?) \|/gm)].map(([, cell = '']) => cell);
  assert.ok(cells.length > 2, `There is no table under "${heading}".`);
  return cells.slice(2);
}

test('the tables of check name only options that are still as they suppose', () => {
  const stale = [
    ...Object.keys(DIFFERS_WHEN).filter((name) => !optionNamed(name)?.differs),
    ...Object.keys(IDLE_WHEN).filter((name) => optionNamed(name)?.ignored !== 'unsupported'),
    ...[...DROPS_UNLESS.keys(), ...REFUSES_UNLESS.keys(), ...[...READ_ONLY_WITH].flat(), ...DRAINING_SETTINGS].filter(
      (name) => !optionNamed(name),
    ),
  ];
  assert.deepEqual(stale, []);
});

test('the general differences are those of docs/differences.md', () => {
  const rows = rowsUnder('Requests and connections');
  const known = [...GENERAL_DIFFERENCES.flatMap((difference) => difference.rows), ...ROWS_WITH_FINDINGS];
  const untold = rows.filter((row) => !known.some((start) => row.startsWith(start)));
  const stale = known.filter((start) => !page('differences.md').includes(`\n| ${start}`));
  assert.deepEqual({ untold, stale }, { untold: [], stale: [] }, 'Bring src/answers/check/general.ts up to date.');
});

test('each documented difference of snippets is looked for', () => {
  const sought = SNIPPET_DIFFERENCES.map(({ documentedAs }) => documentedAs);
  const rows = rowsUnder('Snippets');
  const untold = rows.filter((row) => !sought.includes(row));
  const stale = sought.filter((row) => !page('differences.md').includes(`\n| ${row} |`));
  assert.deepEqual({ untold, stale }, { untold: [], stale: [] });
});

test('docs/checking.md lists every reason that can be ignored', () => {
  assert.deepEqual(
    FINDING_REASONS.filter((reason) => !page('checking.md').includes(`\`${reason}\``)),
    [],
  );
});
