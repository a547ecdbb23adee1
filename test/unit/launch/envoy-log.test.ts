import assert from 'node:assert/strict';
import { it } from 'node:test';
import { parseLogLine } from '../../../src/launch/envoy-log.ts';

it("gives each of Envoy's levels one of ours", () => {
  const levels = { trace: 'debug', info: 'info', warning: 'warn', error: 'error', critical: 'error' };
  for (const [theirs, level] of Object.entries(levels)) {
    assert.deepEqual(parseLogLine(`[${theirs}][main] text`), { level, component: 'main', message: 'text' });
  }
});
