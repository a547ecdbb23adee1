// Cases, with their Ingresses converted to Gateway API.
import assert from 'node:assert/strict';
import { before, describe, it } from 'node:test';
import { apply } from './api.ts';
import { Case } from './case.ts';
import type { Cases } from './case-suite.ts';
import { ConvertedIngresses, requestsOf, SHARED_GATEWAY } from './converted-case.ts';
import { installGatewayApi } from './gateway-crds.ts';
import { gatewayClass } from './gateway-objects.ts';
import { assertCleanLog } from './portico.ts';
import { type Stack, startStack } from './subjects.ts';

const CASES_AT_ONCE = 8;
const LEAST_SHARE = 0.9;

/** A case may fail only if `convert` has said that one of its hosts is not identical. */
export function testConvertedCases(cases: Cases): void {
  const selection = new RegExp(process.env.CASES ?? '');
  const selected = Object.entries(cases).filter(([name]) => selection.test(name));
  const loaded = selected.map(([name, spec]) => {
    const converted = new ConvertedIngresses();
    return { name, converted, one: new Case(requestsOf(typeof spec === 'function' ? spec() : spec), converted) };
  });

  describe('converted cases', () => {
    let stack: Stack;
    const passed: string[] = [];
    before(async () => {
      stack = await startStack([`--shared-gateway=${SHARED_GATEWAY}`], async () => {
        await installGatewayApi();
        await apply(gatewayClass());
      });
    });

    const declare = (alone: boolean): void => {
      for (const { name, converted, one } of loaded.filter((found) => found.one.alone === alone)) {
        it(name, async (test) => {
          const failure = await one.run(stack.subject).catch((error: Error) => error);
          const foretold = converted.verdicts.filter(({ verdict }) => verdict !== 'identical');
          if (failure && foretold.length === 0) throw failure;
          if (!failure) passed.push(name);
          for (const { host, verdict, reasons, differences } of foretold) {
            const why =
              reasons[0] ?? differences.map(({ what, old, new: next }) => `${what}: ${old} -> ${next}`).join('; ');
            test.diagnostic(`${name} ${failure ? 'fails' : 'passes'}; ${host} is ${verdict}: ${why}`);
          }
          if (failure) test.diagnostic(failure.message);
        });
      }
    };
    describe('side by side', { concurrency: CASES_AT_ONCE }, () => declare(false));
    describe('one at a time', () => declare(true));

    it('nine in ten pass, with no NACK and no error', (test) => {
      test.diagnostic(`${passed.length} of ${loaded.length} pass`);
      assert.ok(passed.length >= loaded.length * LEAST_SHARE, `only ${passed.length} of ${loaded.length} pass`);
      assertCleanLog(stack.subject);
    });
  });
}
