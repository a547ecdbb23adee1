import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { RE2JS } from 're2js';
import { confine } from '../../../src/regex/confine.ts';
import { search } from '../../../src/regex/match.ts';
import { literalPrefix } from '../../../src/regex/prefix.ts';
import { sizeOfSource } from '../../../src/regex/size.ts';
import { RegexError } from '../../../src/regex/tokens.ts';
import { type TranslatedRegex, translateRegex } from '../../../src/regex/translate.ts';
import { encodePath } from '../../../src/support/url-paths.ts';

function accepts({ pattern, constraints }: TranslatedRegex, text: string): boolean {
  const isAllowed = constraints.every((look) => (search(look.pattern, text) === undefined) === look.negate);
  return isAllowed && search(pattern, text) !== undefined;
}

function translated(pcre: string, ignoreCase = false): TranslatedRegex | undefined {
  try {
    return translateRegex(pcre, { ignoreCase, expandLooks: true });
  } catch (error) {
    if (error instanceof RegexError) return undefined;
    throw error;
  }
}

/** Every text of up to four of these letters. */
function textsOf(letters: string[], length = 4): string[] {
  return length === 0
    ? ['']
    : ['', ...textsOf(letters, length - 1).flatMap((rest) => letters.map((one) => one + rest))];
}

const atom = fc.constantFrom('a', 'b', '/', 'A', '.', '[^/]', '[ab]', '\\w');
const repeat = fc.constantFrom('', '', '', '*', '+', '?', '*?', '{2}');
const piece = fc.tuple(atom, repeat).map((parts) => parts.join(''));
const run = fc.array(piece, { minLength: 1, maxLength: 2 }).map((pieces) => pieces.join(''));
const choice = fc.array(run, { minLength: 1, maxLength: 2 }).map((runs) => runs.join('|'));
const look = fc.tuple(fc.constantFrom('(?!', '(?=', '(?<!', '(?<='), choice).map(([open, inner]) => `${open}${inner})`);
const group = fc
  .oneof(
    choice,
    fc.tuple(look, run).map((parts) => parts.join('')),
  )
  .map((inner) => `(${inner})`);
const pattern = fc
  .tuple(
    fc.constantFrom('^', '^', ''),
    fc.array(fc.oneof(piece, look, group), { maxLength: 4 }),
    fc.constantFrom('', '$'),
  )
  .map(([start, middle, end]) => start + middle.join('') + end);

describe('a PCRE pattern', () => {
  it("accepts the texts that JavaScript's RegExp does, if it is translated at all", () => {
    const texts = textsOf(['a', 'b', '/']);
    let [withLooks, writtenOut] = [0, 0];
    const property = fc.property(pattern, fc.boolean(), (pcre, ignoreCase) => {
      const translation = translated(pcre, ignoreCase);
      if (!translation) return;
      if (translation.constraints.length > 0) withLooks++;
      if (translation.losesGroups) writtenOut++;
      const oracle = new RegExp(pcre, ignoreCase ? 'i' : '');
      for (const text of texts) assert.equal(accepts(translation, text), oracle.test(text), `on "${text}"`);
    });
    fc.assert(property, { seed: 1, numRuns: 1500, examples: [['^/([^/]+)(?!b)/', false]] });
    assert.ok(withLooks > 100, `only ${withLooks} patterns had a look-around`);
    assert.ok(writtenOut > 100, `only ${writtenOut} patterns were written out`);
  });

  const IN_THE_WILD: [pcre: string, accepted: string, refused: string][] = [
    ['^/(?!api)', '/app', '/api/v1'],
    ['^/((?!api|auth).*)', '/home', '/auth/login'],
    ['^/shop(/|$)(?!admin)(.*)', '/shop/cart', '/shop/admin'],
    ['^/[^/]+/(?!private)', '/team/public', '/team/private'],
    ['^/.*(?<!\\.map)$', '/app.js', '/app.js.map'],
    ['/\\.(?!well-known)', '/.well-known/.env', '/.well-known/acme'],
    ['/\\.(?!well-known/).*$', '/a/.well-known', '/a/.well-known/'],
    ['(?i)(?<!\\.min)\\.(js|css)', '/a.JS', '/a.MIN.js'],
    ['^/a|/b(?=c$)', '/x/bc', '/x/bcd'],
    ['^/((?!(admin|private)).)*$', '/a/b', '/a/private/b'],
    ['^/app/((?:(?!\\.php).)+)$', '/app/x', '/app/x.php/y'],
    ['^/(?<name>\\d++)/x', '/12/x', '/a/x'],
    ['^\\Q/a.b\\E\\z', '/a.b', '/axb'],
    ['^/(?i)admin\\/(?#any)', '/ADMIN/', '/admin'],
  ];
  for (const [pcre, accepted, refused] of IN_THE_WILD) {
    it(`${pcre} takes ${accepted} and not ${refused}`, () => {
      const translation = translateRegex(pcre, { expandLooks: true });
      assert.deepEqual([accepts(translation, accepted), accepts(translation, refused)], [true, false]);
    });
  }

  it('keeps the numbers of its groups when a look-ahead had some', () => {
    assert.equal(search(translateRegex('^/(?!(api|auth))(.*)').pattern, '/home')?.[2], 'home');
  });

  it('is refused with the reason', () => {
    const reasons = {
      '(a)\\1': 'uses a back-reference',
      '/(?!a*b)': 'uses a look-around of any length at a place that is not fixed',
      'a++a': 'uses a possessive quantifier that changes what it matches',
      '(?>a|ab)c': 'uses an atomic group',
      '/[a': 'has a [ that is never closed',
      '([a-z]{30}){30}x{200}': 'repeats too much',
      ['[a-z]{1,1000}'.repeat(300)]: 'repeats too much',
      [`${'('.repeat(33)}a${')'.repeat(33)}`]: 'nests more than 32 groups',
      [`^${'(?!a)'.repeat(17)}`]: 'has more than 16 look-arounds',
      [Array.from({ length: 101 }, (_, index) => `[a${index}]`).join('')]:
        'has more than 100 different character classes',
      '[z-a]': 'has a character class with a bad range, name or escape',
      'a|*': 'has a repeat with nothing to repeat',
      ['a'.repeat(5000)]: 'is longer than 4096 characters',
    };
    for (const [pcre, message] of Object.entries(reasons))
      assert.throws(() => translateRegex(pcre, { expandLooks: true }), { message });
  });

  it('is translated only if RE2 compiles the result, to a program of about the size foreseen', () => {
    const pieces = String.raw`a é / ( ( ) ) (?: (?i) (?) (?-i: (?! (?<! | * + ? {2} {0} {3,1} {2,40} {9,} {1001} { } , [ ] [^ - : [:alpha:] [: :] \d \b \Q \E \\ (?#) ^ $ .`;
    const soup = fc.array(fc.constantFrom(...pieces.split(' ')), { maxLength: 8 }).map((parts) => parts.join(''));
    let accepted = 0;
    const property = fc.property(soup, fc.constantFrom('', '^'), (text, start) => {
      const translation = translated(start + text);
      if (!translation) return;
      accepted++;
      for (const { source } of [translation.pattern, ...translation.constraints.map((look) => look.pattern)]) {
        assert.ok(RE2JS.compile(source).programSize() <= 2 * sizeOfSource(source) + 4);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 20_000 });
    assert.ok(accepted > 2000, `only ${accepted} patterns were translated`);
  });

  it('meets a path as it is encoded', () => {
    const pairs = { '^/a b+$': '/a bb', '^/é+$': '/éé', '^/[\\w -]+$': '/a b-c', '[<>]': '/a<b', '\\s': '/a b' };
    for (const [pcre, path] of Object.entries(pairs)) {
      assert.ok(accepts(translateRegex(pcre, { forPath: true }), encodePath(path)), `${pcre} misses ${path}`);
    }
  });

  it('judges an encoded path as PCRE does the decoded one, line breaks included', () => {
    const paths = textsOf(['a', '/', '\n', ' '], 3).map((rest) => `/${rest}`);
    // A search could begin among an escape's digits, and `[^/]+` can end there.
    const comparable = pattern.filter((pcre) => pcre.startsWith('^') && !/\[\^\/\][*+]/.test(pcre));
    const property = fc.property(comparable, (pcre) => {
      if (!translated(pcre)) return;
      const translation = translateRegex(pcre, { forPath: true, expandLooks: true });
      const oracle = new RegExp(pcre.replace(/\$$/, '(?=\\n?$)'));
      for (const path of paths) {
        assert.equal(accepts(translation, encodePath(path)), oracle.test(path), `on ${JSON.stringify(path)}`);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  const ON_PATHS: [pcre: string, accepted: string[], refused: string[]][] = [
    ['\\.php$', ['/a.php\n'], ['/a.php\n\n', '/a.php\nb', '/a.php\r']],
    ['\\.php\\Z', ['/a.php\n'], ['/a.php\nb']],
    ['\\.php\\z', ['/a.php'], ['/a.php\n']],
    ['^/a.*b$', ['/a\rb', '/aéb'], ['/a\nb']],
    ['(?s)^/a.b$', ['/a\nb'], ['/a\n\nb']],
    ['^/(?s:.)a.', ['/\nab'], ['/\na\n']],
    ['(?m)^b$', ['/a\nb\nc', '/a\nb'], ['/a\nbc', '/ab']],
    ['(?m)a$\\n^b', ['/a\nb'], ['/ab']],
    ['^/[^<>]*$', ['/a b', '/é'], ['/a<b']],
    ['^/\\S+$', ['/a%', '/é'], ['/a b', '/a\vb']],
    ['^/[\\w%]+$', ['/a%'], ['/a b']],
    ['^/\\D+$', ['/a b'], ['/a1']],
    ['^/[^/]+(?<!\\.css)$', ['/a.css\n'], ['/a.css']],
    ['(?<!\\.css)$', ['/a.css\n'], ['/a.css']],
    ['^/.+(?<!\\.css)$', ['/a\n'], ['/a.css\n']],
    ['/\\.(?!well-known.*$)', ['/.git'], ['/.well-known/a']],
    ['\\bunion\\b.*\\bselect\\b', ['/ union select'], ['/reunion select']],
    ['^/.{1,400}$', ['/a b'], ['/']],
  ];
  it('meets escapes and line breaks in a path', () => {
    for (const [pcre, accepted, refused] of ON_PATHS) {
      const translation = translateRegex(pcre, { forPath: true, expandLooks: true });
      const taken = [...accepted, ...refused].filter((path) => accepts(translation, encodePath(path)));
      assert.deepEqual(taken, accepted, pcre);
    }
  });
});

it('literalPrefix is what every match begins with', () => {
  const prefixes = {
    '/admin/(a|b)\\1': '/admin/',
    '/apps?': '/app',
    '/a|/b': '',
    '/a\\(|/b\\)': '',
    '/a[(]|/b[)]': '',
  };
  for (const [pcre, prefix] of Object.entries(prefixes)) assert.equal(literalPrefix(pcre), prefix, pcre);
});

it('a confined pattern judges the path alone, whatever the query', () => {
  const paths = textsOf(['a', 'b', '/'], 3);
  const property = fc.property(fc.constantFrom('^', ''), choice, fc.constantFrom('', '$'), (start, middle, end) => {
    const source = start + middle + end;
    const whole = { source: `^(?:${confine({ source }, '?')})$` };
    for (const path of paths) {
      const verdicts = ['', '?', '?ab/a'].map((query) => search(whole, path + query) !== undefined);
      assert.deepEqual(verdicts, Array(3).fill(new RegExp(source).test(path)), `on "${path}"`);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
