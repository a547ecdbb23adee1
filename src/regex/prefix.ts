import { ESCAPE_OR_CLASS } from './sets.ts';

export function hasOuterBar(pcre: string): boolean {
  if (!pcre.includes('|')) return false;
  if (/\\Q|\(\?[#x]/.test(pcre)) return true;
  let depth = 0;
  for (const character of pcre.replace(ESCAPE_OR_CLASS, '')) {
    if (character === '(') depth++;
    if (character === ')') depth--;
    if (character === '|' && depth <= 0) return true;
  }
  return false;
}

/** A text with which every match of `^pcre` begins, even if the pattern cannot be translated. */
export function literalPrefix(pcre: string): string {
  if (hasOuterBar(pcre)) return '';
  const plain = /^[^\\.+*?()|[\]{}^$]*/.exec(pcre)?.[0] ?? '';
  const lastIsOptional = /[*?{]/.test(pcre.charAt(plain.length));
  return lastIsOptional ? plain.replace(/.$/su, '') : plain;
}
