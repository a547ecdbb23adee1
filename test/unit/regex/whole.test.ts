import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { searchFormOf, wholeFormOf } from '../../../src/regex/whole.ts';

const RUNS = { seed: 7, numRuns: 1000 };

const textsUpTo = (length: number): string[] =>
  length === 0 ? [''] : ['', ...textsUpTo(length - 1).flatMap((text) => [...'abA.'].map((letter) => letter + text))];
const TEXTS = textsUpTo(3);

const PIECES = 'a b . .* .*? (.*) (.+) \\. \\\\ [.*] [^a] ^ $ \\z | * + ? {0} (a) (?:a|b) (?: ( ) (?=a) (?!b)'.split(
  ' ',
);

/** JavaScript's regexes are the judge, since they have look-arounds. */
function compiled(regex: string, ignoreCase = false): RegExp {
  const source = regex.replace(/^\(\?i\)/, '');
  const spelt = source.replace(/\\./g, (pair) => (pair === '\\z' ? '$' : pair));
  return new RegExp(spelt, ignoreCase || source !== regex ? 'iu' : 'u');
}

function isValid(regex: string): boolean {
  try {
    return Boolean(compiled(regex));
  } catch {
    return false;
  }
}

const regexes = fc
  .tuple(
    fc.constantFrom('', '.*?', '^'),
    fc.array(fc.constantFrom(...PIECES), { maxLength: 5 }),
    fc.constantFrom('', '.*'),
  )
  .map(([start, pieces, end]) => start + pieces.join('') + end)
  .filter(isValid);

const foundIn = (regex: RegExp): string[] => TEXTS.filter((text) => regex.test(text));

function matchedWhole(whole: string): string[] {
  const { source, flags } = compiled(whole);
  return foundIn(new RegExp(`^(?:${source})$`, flags));
}

describe('searchFormOf', () => {
  it('gives the plainest form', () => {
    const forms = {
      '/a': '^/a\\z',
      '/a.*': '^/a',
      '.*?a.*': 'a',
      '/(.*)': '^/(.*)',
      'a|b': '^(?:a|b)\\z',
      'a\\.*': '^a\\.*\\z',
    };
    for (const [whole, sought] of Object.entries(forms)) assert.equal(searchFormOf(whole).sought, sought);
  });

  it('is found in just the texts that the regex matches whole', () => {
    const property = fc.property(fc.constantFrom('', '(?i)'), regexes, (flag, regex) => {
      const { sought, ignoreCase } = searchFormOf(flag + regex);
      assert.deepEqual(foundIn(compiled(sought, ignoreCase)), matchedWhole(flag + regex));
    });
    fc.assert(property, RUNS);
  });

  it('keeps an anchor that may be skipped from counting as one', () => {
    for (const whole of ['^?a', '^*a', '^{0}a']) assert.equal(searchFormOf(whole).sought, `^${whole}\\z`);
  });
});

describe('wholeFormOf', () => {
  it('matches whole just the texts that the regex is found in', () => {
    const property = fc.property(regexes, fc.boolean(), (sought, ignoreCase) => {
      assert.deepEqual(matchedWhole(wholeFormOf(sought, ignoreCase)), foundIn(compiled(sought, ignoreCase)));
    });
    fc.assert(property, RUNS);
  });

  it('is undone by searchFormOf', () => {
    const property = fc.property(regexes, fc.boolean(), (sought, ignoreCase) => {
      const back = searchFormOf(wholeFormOf(sought, ignoreCase));
      assert.deepEqual([back.sought, back.ignoreCase], [sought, ignoreCase]);
    });
    fc.assert(property, RUNS);
  });

  it('keeps an anchor that may be skipped from counting as one', () => {
    assert.equal(wholeFormOf('^?a'), '.*?^?a.*');
  });
});
