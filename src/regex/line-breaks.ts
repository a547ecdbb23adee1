import { literal, type Token, tokenize } from './tokens.ts';

// A decoded path can hold a line break. In PCRE a dot leaves it out, and `$` also matches before a final one.

/** The flags `s` and `m`. */
interface Modes {
  dotTakesAll: boolean;
  isMultiLine: boolean;
}

function modesAfter({ source }: Token, modes: Modes): Modes {
  const [, on = '', off = ''] = /^\(\?([ims]*)(?:-([ims]+))?/.exec(source) ?? [];
  const isOn = (flag: string, before: boolean): boolean => !off.includes(flag) && (before || on.includes(flag));
  return { dotTakesAll: isOn('s', modes.dotTakesAll), isMultiLine: isOn('m', modes.isMultiLine) };
}

const LINE_BREAK = literal('\n');
export const WITHIN_A_LINE: Token = { kind: 'set', source: '[^\\n]' };
const END_OF_LAST_LINE = tokenize('\\n?\\z');
const END_OF_ANY_LINE = tokenize('(?:\\n|\\z)');
const START_OF_ANY_LINE = tokenize('(?:\\A|\\n)');

const isLineBreak = (token: Token | undefined): boolean => token?.source === LINE_BREAK.source;

/** RE2 cannot look at a line break without taking it, so an anchor takes it, unless its neighbour does. */
function spelt(tokens: readonly Token[], at: number, { dotTakesAll, isMultiLine }: Modes): Token[] {
  const token = tokens[at] as Token;
  if (token.kind === 'set' && token.source === '.') return [dotTakesAll ? token : WITHIN_A_LINE];
  if (token.kind === 'start' && token.written === '^' && isMultiLine) {
    return isLineBreak(tokens[at - 1]) ? [] : START_OF_ANY_LINE;
  }
  if (token.kind !== 'end' || token.written === '\\z') return [token];
  if (token.written === '$' && isMultiLine) return isLineBreak(tokens[at + 1]) ? [] : END_OF_ANY_LINE;
  return END_OF_LAST_LINE;
}

/** The same pattern, for a dot that takes any character and anchors that match only at the text's own ends. */
export function withExplicitLineBreaks(tokens: readonly Token[]): Token[] {
  const outer: Modes[] = [];
  let modes: Modes = { dotTakesAll: false, isMultiLine: false };
  return tokens.flatMap((token, at) => {
    if (token.kind === 'open') outer.push(modes);
    if (token.kind === 'open' || token.kind === 'flags') modes = modesAfter(token, modes);
    if (token.kind === 'close') modes = outer.pop() ?? modes;
    return spelt(tokens, at, modes);
  });
}
