import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { it } from 'node:test';
import { FACTS } from '../../../src/envoy/formats/facts.ts';

it('the table of facts says of just those that Lua knows that it does', () => {
  const script = readFileSync(new URL('../../../envoy/policy/text.lua', import.meta.url), 'utf8');
  const isInLua = (fact: string) =>
    new RegExp(`function facts\\.${fact}\\(|^  ${fact} = |[ {]"${fact}",`, 'm').test(script);
  const claimed = Object.keys(FACTS).filter((fact) => FACTS[fact].inLua);
  assert.deepEqual(claimed, Object.keys(FACTS).filter(isInLua));
});
