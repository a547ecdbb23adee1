import { readable } from './encoded.ts';
import type { Pattern } from './pattern.ts';
import { holdsBeyondAscii } from './sets.ts';
import { programSize } from './size.ts';
import { spell, type Token, tokenize } from './tokens.ts';

// Envoy's CEL runs no regex of more than 100 instructions.

const MAX_INSTRUCTIONS = 90;

/** RE2 reads UTF-8, in which these take several instructions. So do k and s, which have a third case beyond ASCII. */
function instructionsIn(token: Token): number {
  if (token.kind === 'literal' && token.character > '\x7f') return 8;
  if (token.kind === 'literal') return /[ks]/i.test(token.character) ? 4 : 1;
  if (token.kind !== 'set') return 1;
  const ranges = token.source.startsWith('[') ? token.source.replace(/-./g, '').replace(/\\w/gi, 'aA0_').length : 4;
  return token.source === '.' || holdsBeyondAscii(token.source) ? 8 + ranges : ranges;
}

export function isShort(source: string): boolean {
  const weighed = tokenize(readable(source)).flatMap((token) => {
    const instructions = instructionsIn(token);
    return instructions === 1 ? [token] : tokenize(`(?:${'x'.repeat(instructions)})`);
  });
  return programSize(weighed) <= MAX_INSTRUCTIONS;
}

/** Patterns of which one matches if this one does. */
export function alternativesOf({ source, ignoreCase }: Pattern): Pattern[] {
  const tokens = tokenize(readable(source));
  // A flag holds for the alternatives after it too.
  if (isShort(source) || tokens.some(({ kind }) => kind === 'flags')) return [{ source, ignoreCase }];
  const alternatives: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    if (token.kind === 'open') depth++;
    if (token.kind === 'close') depth--;
    if (token.kind === 'bar' && depth === 0) alternatives.push([]);
    else alternatives.at(-1)?.push(token);
  }
  return alternatives.map((one) => ({ source: spell(one), ignoreCase }));
}
