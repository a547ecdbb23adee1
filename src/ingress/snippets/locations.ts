import type { Condition, PathMatch } from '../../model/route.ts';
import { encodePath, type Text } from '../../model/text.ts';
import { regexPath } from '../conditions.ts';
import type { Allowance } from '../limits/allowance.ts';
import { ValueError } from '../options/option.ts';
import { usingRegex } from '../options/parsers.ts';
import { type Directive, translating } from './syntax.ts';

export interface Location {
  match: PathMatch;
  when: readonly Condition[];
  /** As written. */
  path: string;
  /** `^~`: as the longest prefix, it wins over regexes. */
  beatsRegexes: boolean;
  captures?: Record<string, Text>;
  directives: Directive[];
}

/** Nothing for a named location, which no request reaches by itself. */
export function locationOf(directive: Directive, allowance: Allowance): Location | undefined {
  return translating(directive, () => {
    const [, modifier = '', path = ''] = /^(=|\^~|~\*?)? ?(.*)$/s.exec(directive.args.join(' ')) ?? [];
    if (!directive.block || path === '' || directive.args.length > 2) {
      throw new ValueError('has no path or no block', '');
    }
    if (path.startsWith('@')) return undefined;
    const common = { path, beatsRegexes: modifier === '^~', directives: directive.block };
    if (modifier.startsWith('~'))
      return { ...common, ...usingRegex(() => regexPath(path, modifier === '~*', allowance)) };
    const kind = modifier === '=' ? 'exact' : 'startsWith';
    return { ...common, when: [], match: { kind, path: encodePath(path) } };
  });
}
