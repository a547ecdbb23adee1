// A node:test reporter that keeps the totals in the file $PORTICO_TEST_TOTALS.
// It writes synchronously, since --test-force-exit cuts short the reports that Node itself writes to files.
import { writeFileSync } from 'node:fs';
import type { TestEvent } from 'node:test/reporters';

export interface Totals {
  passed: number;
  failed: number;
  skipped: number;
  /** Each failed test's name and the start of its error. */
  reasons: string[];
}

const REASON_CHARACTERS = 1500;

export const noTotals = (): Totals => ({ passed: 0, failed: 0, skipped: 0, reasons: [] });

export default async function* report(events: AsyncIterable<TestEvent>): AsyncGenerator<string> {
  const file = process.env.PORTICO_TEST_TOTALS;
  if (!file) throw new Error('Set $PORTICO_TEST_TOTALS to the file for the totals, or run the tests with test/run.ts.');
  const totals = noTotals();
  for await (const { type, data } of events) {
    if (type !== 'test:pass' && type !== 'test:fail') continue;
    const isSuite = data.details.type === 'suite';
    if (data.skip || data.todo) totals.skipped++;
    else if (type === 'test:pass') totals.passed += Number(!isSuite);
    // A suite counts only for a failure of its own, such as a hook's.
    else if (!isSuite || Reflect.get(data.details.error, 'failureType') !== 'subtestsFailed') {
      totals.failed++;
      totals.reasons.push(`${data.name}: ${data.details.error.message.slice(0, REASON_CHARACTERS)}`);
    }
    writeFileSync(file, JSON.stringify(totals));
  }
  yield '';
}
