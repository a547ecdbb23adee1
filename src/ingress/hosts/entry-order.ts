// nginx chooses among locations by their kind and length. Envoy takes the first route that matches, so they are sorted.

import { greaterFirst } from '../parse/host-rule.ts';
import type { PathEntry } from '../routes/route-context.ts';
import { outlivesRegexes, passesOn } from '../snippets/kinds.ts';

const isExact = ({ match }: PathEntry): boolean => match.kind === 'exact';
const isRegex = ({ match }: PathEntry): boolean => match.kind === 'pattern';
const isPrefix = ({ match }: PathEntry): boolean => match.kind === 'segments' || match.kind === 'startsWith';
const takesEveryPath = ({ match }: PathEntry): boolean => match.kind === 'startsWith' && match.path === '/';
const hasProxyPass = ({ snippet }: PathEntry): boolean => passesOn(snippet?.directives ?? []);

/** The order in which ingress-nginx writes the regex locations of Ingresses. */
function byLengthThenBytes(left: PathEntry, right: PathEntry): number {
  const longer = Buffer.byteLength(right.path) - Buffer.byteLength(left.path);
  return longer || greaterFirst(left.path, right.path);
}

/** Whether a snippet's location can still be reached on a host whose Ingress paths are all regexes. */
function standsBesideRegexes({ match, snippet }: PathEntry): boolean {
  return match.kind !== 'startsWith' || !snippet || snippet.beatsRegexes || outlivesRegexes(snippet.directives);
}

/** Longest first, and split into those that are tried before the Ingresses' regexes and those that come after. */
function splitPrefixes(entries: PathEntry[], asRegexes: boolean): { early: PathEntry[]; late: PathEntry[] } {
  const prefixes = entries.filter(isPrefix).sort((left, right) => right.path.length - left.path.length);
  const beatingRegexes = prefixes.filter(({ snippet }) => snippet?.beatsRegexes);
  const isEarly = (entry: PathEntry): boolean => {
    const isUnderBeating = beatingRegexes.some(({ path }) => entry.path.startsWith(path));
    return isUnderBeating || (asRegexes && entry.snippet !== undefined && !takesEveryPath(entry));
  };
  return { early: prefixes.filter(isEarly), late: prefixes.filter((entry) => !isEarly(entry)) };
}

/**
 * nginx's order: exact paths, then regexes, then the longest prefix. `rules` come from Ingresses, and `locations` from
 * snippets. Whatever would follow an entry that takes every path is left out.
 */
export function inMatchOrder(rules: PathEntry[], locations: PathEntry[], asRegexes: boolean): PathEntry[] {
  const reachable = asRegexes ? locations.filter(standsBesideRegexes) : locations;
  // A location beats a rule with the same path, unless its `proxy_pass` would let requests past that rule's guards.
  const all = [...reachable.filter((entry) => !hasProxyPass(entry)), ...rules, ...reachable.filter(hasProxyPass)];
  const { early, late } = splitPrefixes(all, asRegexes);
  const locationRegexes = reachable.filter(isRegex);
  const sorted = [
    ...all.filter(isExact),
    ...(asRegexes ? [...locationRegexes, ...early] : [...early, ...locationRegexes]),
    ...rules.filter(isRegex).sort(byLengthThenBytes),
    ...late,
  ];
  return sorted.slice(0, sorted.findIndex(takesEveryPath) + 1);
}
