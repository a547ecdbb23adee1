// The worst objects that a tenant can write. It fails if one holds the event loop for longer than is promised.
import { register } from 'node:module';
import { parseArgs } from 'node:util';
import { LARGE_REFERENCES } from '../../test/unit/limits/large-references.ts';
import { REFUSED, REFUSED_IN_PART, SERVED, times } from '../../test/unit/limits/worst-cases.ts';
import { progress, report } from '../lib/report.ts';

register('../lib/built-code.ts', import.meta.url);
const { measure, slowestParser } = await import('../lib/stalls.ts');

const PROMISED_MS = 250;

const { positionals } = parseArgs({ allowPositionals: true });
const isSelected = (name: string): boolean =>
  positionals.length === 0 || positionals.some((part) => name.includes(part));
// A running controller has long since compiled its hot functions.
await measure({ ingress: { paths: times(500, (index) => `/p${index}`) } });

const longest: Record<string, number> = {};
for (const [name, tenant] of Object.entries({ ...SERVED, ...REFUSED, ...REFUSED_IN_PART, ...LARGE_REFERENCES })) {
  if (!isSelected(name)) continue;
  const figures = Object.entries(await measure(tenant));
  progress(`${name}: ${figures.map(([stage, ms]) => `${stage} ${Math.round(ms)} ms`).join(', ')}`);
  for (const [stage, ms] of figures) longest[`${stage}Ms`] = Math.max(longest[`${stage}Ms`] ?? 0, ms);
}
if (isSelected('parsers')) {
  const { name, ms } = slowestParser();
  progress(`The slowest parser is that of ${name}`);
  longest.parserMs = ms;
}
report(['tenants', ...positionals].join(' '), longest);
process.exit(Object.values(longest).some((ms) => ms > PROMISED_MS) ? 1 : 0);
