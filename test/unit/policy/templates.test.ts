import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { EVERY_PATH, type PathMatch } from '../../../src/model/route.ts';
import { parseTemplate, spellTemplate, withGroupsOf } from '../../../src/policy/templates.ts';
import { VARIABLES } from '../../../src/policy/variables.ts';

const RUNS = { seed: 7, numRuns: 1000 };
const ANYWHERE = { use: 'header', hasGroups: true, hasResponse: true } as const;
const TWO_GROUPS: PathMatch = { kind: 'pattern', pattern: { source: '^/(a)(?:b)(c)' } };
const SPELT = VARIABLES.map(({ name }) => `%{${name.replace('NAME', 'x-a')}}`);

const read = (written: string, path = TWO_GROUPS) => withGroupsOf(path, parseTemplate(written, ANYWHERE));

describe('a template', () => {
  it('spells each variable as it was written', () => {
    for (const written of SPELT.filter((one) => one !== '%{%}')) {
      assert.equal(spellTemplate(read(written), TWO_GROUPS), written);
    }
  });

  it('can say any mix of text and variables', () => {
    const literals = fc.constantFrom('%', '{', '}', '%{', '%{host}', '%{%}', 'a', '$1', '\\');
    const parts = fc.oneof(
      literals,
      fc.constantFrom(...SPELT).map((written) => read(written)[0]),
    );
    const apart = (text) => text.flatMap((part) => (typeof part === 'string' ? [...part] : [part]));
    const property = fc.property(fc.array(parts, { maxLength: 8 }), (text) => {
      assert.deepEqual(apart(read(spellTemplate(text, TWO_GROUPS))), apart(text));
    });
    fc.assert(property, RUNS);
  });

  it('leaves empty a group that the path lacks', () => {
    assert.deepEqual(read('a%{3}b'), ['ab']);
    assert.deepEqual(read('a%{1}b', EVERY_PATH), ['ab']);
  });

  it("cannot spell a group of another path's regex", () => {
    assert.equal(spellTemplate(read('%{1}'), EVERY_PATH), undefined);
  });

  it('refuses what cannot be sent', () => {
    const faults = {
      '%{hots}': /unknown variable %\{hots\}/,
      '%{constructor}': /unknown variable/,
      '%{constructor.a}': /unknown variable/,
      '%{1}': /no value there/,
      '%{responseHeader.a}': /no value there/,
      'a\0': /control character/,
      '\ud800': /control character/,
      ['%{path}'.repeat(65)]: /too long/,
    };
    for (const [written, message] of Object.entries(faults)) {
      assert.throws(() => parseTemplate(written, { use: 'header' }), message);
    }
    assert.throws(() => parseTemplate('/a b', { use: 'uri' }), /a URL cannot hold/);
  });
});
