import assert from 'node:assert/strict';
import { it } from 'node:test';
import fc from 'fast-check';
import { AT_FIRST, Controller } from './controller.ts';
import { anyEdit, type Edit } from './edits.ts';
import { anyEditBesideGateways } from './gateway-edits.ts';

function checkAgainstFreshBuilds(edit: fc.Arbitrary<Edit>, editsAtOnce: number, sharedGateway?: string): void {
  const batch = fc.record({
    edits: fc.array(edit, { minLength: 1, maxLength: editsAtOnce }),
    arriving: fc.constantFrom(/^$/, /settings/, /first|tcp|ca/, /./),
    compare: fc.constantFrom(false, false, true),
  });
  const property = fc.property(fc.array(batch, { minLength: 10, maxLength: 25 }), (batches) => {
    const running = new Controller(sharedGateway);
    const history = [...AT_FIRST];
    running.write(history);
    for (const [at, { edits, arriving, compare }] of batches.entries()) {
      running.write(edits);
      history.push(...edits);
      running.deliver((key) => arriving.test(key));
      if (!compare && at < batches.length - 1) continue;
      const fresh = new Controller(sharedGateway);
      fresh.write(history);
      assert.deepEqual(running.result(), fresh.result());
    }
  });
  fc.assert(property, { seed: Number(process.env.SEED ?? 1), numRuns: 40 });
}

it('after any series of edits, the model and the bytes for Envoy equal those of a fresh build', () =>
  checkAgainstFreshBuilds(anyEdit, 3));

it('the same holds with Gateways beside the Ingresses, and for their statuses', () =>
  checkAgainstFreshBuilds(anyEditBesideGateways, 6));

it('the same holds where one of those Gateways is shared', () =>
  checkAgainstFreshBuilds(anyEditBesideGateways, 6, 'red/edge'));
