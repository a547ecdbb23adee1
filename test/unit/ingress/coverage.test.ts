import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { ANNOTATIONS } from '../../../src/ingress/catalog.ts';

function filesIn(folder: string): string[] {
  const root = fileURLToPath(new URL(`../../${folder}`, import.meta.url));
  const names = readdirSync(root, { recursive: true, encoding: 'utf8' }).filter((name) => /\.(ts|yaml)$/.test(name));
  return names.map((name) => readFileSync(join(root, name), 'utf8'));
}

it('every supported annotation is set in a test that goes through Envoy', () => {
  const tests = ['cases', 'integration/options'].flatMap(filesIn).join('\n');
  const keys = new Set([...tests.matchAll(/(?:\.io\/|[\s{]'?)([a-z][a-z0-9-]+)'?:\s/g)].map(([, key]) => key));
  const untested = [...ANNOTATIONS].filter(([name, option]) => !option.ignored && !keys.has(name));
  assert.deepEqual(
    untested.map(([name]) => name),
    [],
  );
});
