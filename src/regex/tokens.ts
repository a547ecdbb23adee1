import { InputFault } from '../support/errors.ts';

/** Why a regular expression cannot be used. The message completes "it ...". */
export class RegexError extends InputFault {}

/** The expression may be valid, but is beyond a limit of size. */
export class RegexTooLarge extends RegexError {}

export type GroupKind = 'capture' | 'plain' | 'atomic' | 'ahead' | 'not-ahead' | 'behind' | 'not-behind';

/** A piece of a PCRE pattern. `source` is its spelling in RE2. */
export type Token =
  | { kind: 'literal'; source: string; character: string }
  | { kind: 'open'; source: string; group: GroupKind; name?: string }
  | { kind: 'repeat'; source: string; fixed: boolean; possessive: boolean }
  /** The anchors differ only in a text with line breaks, so `written` tells them apart. */
  | { kind: 'start' | 'end'; source: string; written: string }
  | { kind: 'set' | 'boundary' | 'flags' | 'bar' | 'close'; source: string };

export function quote(text: string): string {
  return text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&');
}

export function literal(character: string): Token {
  const code = character.codePointAt(0) ?? 0;
  const isControl = code < 0x20 || code === 0x7f;
  const source = isControl ? `\\x${code.toString(16).padStart(2, '0')}` : quote(character);
  return { kind: 'literal', source, character };
}

const CONTROLS: Record<string, string> = { a: '\x07', e: '\x1b', f: '\f', n: '\n', r: '\r', t: '\t' };
const NAMED_SETS: Record<string, string> = { h: '[ \\t]', H: '[^ \\t]', N: '[^\\n]', R: '[\\r\\n]', v: '[\\n-\\r]' };
const LOOKS: Record<string, GroupKind> = {
  '>': 'atomic',
  '=': 'ahead',
  '!': 'not-ahead',
  '<=': 'behind',
  '<!': 'not-behind',
};

const refuse = (reason: string) => (): never => {
  throw new RegexError(reason);
};

function set(source: string): Token[] {
  if (/[^\x20-\x7e]|\\[pP]|\\x\{|\\[0-9]/.test(source)) {
    throw new RegexError('has a character class with characters beyond ASCII');
  }
  const withBlanks = source.replace(/\\./g, (sequence) => (sequence === '\\h' ? ' \\t' : sequence));
  return [{ kind: 'set', source: withBlanks }];
}

function repeat([, count = '', mode = '']: string[]): Token[] {
  const source = mode === '?' ? `${count}?` : count;
  return [{ kind: 'repeat', source, fixed: /^\{\d+\}$/.test(count), possessive: mode === '+' }];
}

const open = (group: GroupKind, source = '(?:'): Token[] => [{ kind: 'open', group, source }];

/** Tried in order at each position. */
const RULES: [RegExp, (match: string[]) => Token[]][] = [
  [/[\w/-]+/y, ([run = '']) => [...run].map((character) => ({ kind: 'literal', source: character, character }))],
  [/\\Q(.*?)(?:\\E|$)/sy, ([, text = '']) => [...text].map(literal)],
  [/\(\?#[^)]*\)|\\E/y, () => []],
  [/\\[dDwWsS]|\./y, ([source = '']) => [{ kind: 'set', source }]],
  [/\\([hHNRv])/y, ([, name = '']) => [{ kind: 'set', source: NAMED_SETS[name] ?? '' }]],
  [/\\[bB]/y, ([source = '']) => [{ kind: 'boundary', source }]],
  [/\^|\\[AG]/y, ([written = '']) => [{ kind: 'start', source: '^', written }]],
  [/\$|\\[zZ]/y, ([written = '']) => [{ kind: 'end', source: '$', written }]],
  [/\\([aefnrt])/y, ([, name = '']) => [literal(CONTROLS[name] ?? '')]],
  [
    /\\x(?:([0-7][\da-fA-F])|\{([0-7]?[\da-fA-F])\})/y,
    ([, bare, braced = '']) => [literal(String.fromCharCode(Number.parseInt(bare ?? braced, 16)))],
  ],
  [/\\0([0-7]{2})/y, ([, octal = '']) => [literal(String.fromCharCode(Number.parseInt(octal, 8)))]],
  [/\\[1-9gk]|\(\?P=/y, refuse('uses a back-reference')],
  [/\\[a-zA-Z0-9]/y, ([sequence]) => refuse(`uses the escape ${sequence}`)()],
  [/\\(.)/suy, ([, character = '']) => [literal(character)]],
  [/\\/y, refuse('ends in a backslash')],
  [/\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*\]/sy, ([source = '']) => set(source)],
  [/\[/y, refuse('has a [ that is never closed')],
  [/\(\?(>|=|!|<=|<!)/y, ([, sign = '']) => open(LOOKS[sign] ?? 'plain')],
  [
    /\(\?(?:P?<(\w+)>|'(\w+)')/y,
    ([, angled, quoted]) => [{ kind: 'open', group: 'capture', source: '(', name: angled ?? quoted }],
  ],
  [/\(\?[ims]*(?:-[ims]+)?:/y, ([source]) => open('plain', source)],
  [/\(\?[ims]*(?:-[ims]+)?\)/y, ([source = '']) => [{ kind: 'flags', source }]],
  [/\([?*]/y, refuse('uses a kind of group that RE2 does not have')],
  [/\(/y, () => open('capture', '(')],
  [/\)/y, () => [{ kind: 'close', source: ')' }]],
  [/\|/y, () => [{ kind: 'bar', source: '|' }]],
  [/([*+?]|\{\d+(?:,\d*)?\})([?+]?)/y, repeat],
  [/./suy, ([character = '']) => [literal(character)]],
];

export function tokenize(pcre: string): Token[] {
  const tokens: Token[] = [];
  let position = 0;
  while (position < pcre.length) {
    for (const [rule, build] of RULES) {
      rule.lastIndex = position;
      const match = rule.exec(pcre);
      if (!match) continue;
      position += match[0].length;
      tokens.push(...build(match));
      break;
    }
  }
  return tokens;
}

export function spell(tokens: readonly Token[]): string {
  return tokens.map((token) => token.source).join('');
}

/** The position of the token that closes the group opened at `start`. */
export function closeOf(tokens: readonly Token[], start: number): number {
  let depth = 0;
  for (let at = start; at < tokens.length; at++) {
    if (tokens[at]?.kind === 'open') depth++;
    if (tokens[at]?.kind === 'close' && --depth === 0) return at;
  }
  throw new RegexError('has a ( that is never closed');
}

/** Whether the tokens hold a `|` outside any group. */
export function hasAlternatives(tokens: readonly Token[]): boolean {
  let depth = 0;
  for (const { kind } of tokens) {
    if (kind === 'open') depth++;
    if (kind === 'close' && --depth < 0) throw new RegexError('has a ) that closes nothing');
    if (kind === 'bar' && depth === 0) return true;
  }
  return false;
}
