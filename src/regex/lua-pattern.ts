import type { Pattern } from './pattern.ts';
import { RegexError, type Token, tokenize } from './tokens.ts';
import { ALPHABET, treeOf } from './tree.ts';

// Envoy runs no regex on a response's headers. Lua's patterns can stand in for those without choices or repeated groups.

const MAX_DEGREE = 3;
const MAX_OPTIONAL = 4;
const MAX_TOKENS = 200;

export interface LuaPattern {
  source: string;
  /** Lua backtracks, so matching a text can take its length to this power. */
  degree: number;
}

const escaped = (character: string): string => (/[^\x21-\x7e]|[a-z\d]/i.test(character) ? character : `%${character}`);

function classOf(token: Token, ignoreCase: boolean): string {
  const [[node] = []] = treeOf([token], ignoreCase);
  const members = node?.kind === 'set' ? node.members : '';
  if (members.length === ALPHABET.length) return '.';
  const isWide = members.includes(ALPHABET.at(-1) ?? '');
  const listed = ALPHABET.filter((character) => members.includes(character) !== isWide).map(escaped);
  if (listed.length === 0) throw new RegexError('has a class that matches nothing');
  return !isWide && listed.length === 1 ? listed.join('') : `[${isWide ? '^' : ''}${listed.join('')}]`;
}

/** Throws a `RegexError` if Lua has no equivalent. */
export function luaPattern({ source, ignoreCase = false }: Pattern): LuaPattern {
  const tokens = tokenize(source);
  const pieces: string[] = [];
  let [degree, optional] = [tokens[0]?.kind === 'start' ? 0 : 1, 0];
  for (const [at, token] of tokens.slice(0, MAX_TOKENS).entries()) {
    const isAfterCharacter = /^(set|literal)$/.test(tokens[at - 1]?.kind ?? '');
    if (token.kind === 'set' || token.kind === 'literal') {
      pieces.push(classOf(token, ignoreCase));
    } else if (token.kind === 'repeat' && isAfterCharacter && /^([*+]\??|\?)$/.test(token.source)) {
      const takesTheRest = pieces.at(-1) === '.' && tokens.slice(at + 1).every(({ kind }) => /close|end/.test(kind));
      if (token.source === '?') optional++;
      else if (!takesTheRest) degree++;
      pieces.push({ '*?': '-', '+?': `${pieces.at(-1)}-` }[token.source] ?? token.source);
    } else if (token.source === '(' && tokens[at + 1]?.kind !== 'close') {
      pieces.push('(');
    } else if (
      token.kind === 'close' ||
      (token.kind === 'start' && at === 0) ||
      (token.kind === 'end' && !tokens[at + 1])
    ) {
      pieces.push(token.source);
    } else {
      throw new RegexError('has more than characters, their repeats and plain groups');
    }
  }
  const groups = pieces.filter((piece) => piece === '(').length;
  if (degree > MAX_DEGREE || optional > MAX_OPTIONAL || groups > 9 || tokens.length > MAX_TOKENS) {
    throw new RegexError('is too intricate to be run on a response');
  }
  return { source: pieces.join(''), degree };
}
