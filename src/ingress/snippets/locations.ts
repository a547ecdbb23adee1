import { type Condition, EVERY_PATH, type PathMatch } from '../../model/route.ts';
import type { Text } from '../../model/text.ts';
import { ValueError } from '../../references/value-error.ts';
import { encodePath } from '../../support/url-paths.ts';
import type { Allowance } from '../limits/allowance.ts';
import { usingRegex } from '../options/parsers.ts';
import { regexPath } from '../variables/conditions.ts';
import { type Directive, translating } from './syntax.ts';

export interface Location {
  match: PathMatch;
  when: readonly Condition[];
  /** The path or regex as written. */
  path: string;
  /** `^~`: as the longest prefix, it wins over regexes. */
  beatsRegexes: boolean;
  /** `@name`, which only an `error_page` or a backend leads to. */
  isNamed?: true;
  captures?: Record<string, Text>;
  directives: Directive[];
}

function splitModifier({ args }: Directive): { modifier: string; path: string } {
  const [, modifier = '', path = ''] = /^(=|\^~|~\*?)? ?(.*)$/s.exec(args.join(' ')) ?? [];
  return { modifier, path };
}

export function parseLocation(directive: Directive, allowance: Allowance): Location {
  return translating(directive, () => {
    const { modifier, path } = splitModifier(directive);
    if (!directive.block || path === '' || directive.args.length > 2) {
      throw new ValueError('has no path or no block', '');
    }
    const common = { path, beatsRegexes: modifier === '^~', directives: directive.block };
    if (path.startsWith('@')) {
      return {
        ...common,
        isNamed: true,
        match: EVERY_PATH,
        when: [{ subject: { fact: 'restart' }, test: { equals: path } }],
      };
    }
    if (modifier.startsWith('~'))
      return { ...common, ...usingRegex(() => regexPath(path, { ignoreCase: modifier === '~*' }, allowance)) };
    const kind = modifier === '=' ? 'exact' : 'startsWith';
    return { ...common, when: [], match: { kind, path: encodePath(path) } };
  });
}

/** nginx's order for nested locations: exact paths, then regexes unless `^~` wins, then the longest prefix. */
export function inOrderOfChoice(locations: readonly Directive[]): Directive[] {
  const written = locations.map((directive) => ({ directive, ...splitModifier(directive) }));
  const prefixes = written.filter(({ modifier }) => /^(\^~)?$/.test(modifier));
  prefixes.sort((left, right) => right.path.length - left.path.length);
  // A longer prefix without `^~` must still yield to the regexes, and this one to it.
  const early = prefixes.filter(({ path }) =>
    prefixes.every((other) => other.modifier || !other.path.startsWith(path)),
  );
  return [
    ...written.filter(({ modifier }) => modifier === '='),
    ...early,
    ...written.filter(({ modifier }) => modifier.startsWith('~')),
    ...prefixes.filter((prefix) => !early.includes(prefix)),
  ].map(({ directive }) => directive);
}
