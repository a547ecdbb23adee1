import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import type { Pattern } from './pattern.ts';
import { literalPrefix } from './prefix.ts';

const programs = new LRUCache<string, RE2JS>({
  max: 256,
  maxSize: 100_000,
  sizeCalculation: (program) => program.programSize(),
});

function compile({ source, ignoreCase }: Pattern): RE2JS {
  const flagged = ignoreCase ? `(?i)${source}` : source;
  let program = programs.get(flagged);
  if (!program) {
    program = RE2JS.compile(flagged);
    programs.set(flagged, program);
  }
  return program;
}

/** Explaining a request asks each of a host's patterns about the same text several times. */
const latestSearches = new WeakMap<Pattern, { text: string; groups: string[] | undefined }>();

function groupsOf(pattern: Pattern, text: string): string[] | undefined {
  const matcher = compile(pattern).matcher(text);
  if (!matcher.find()) return undefined;
  return Array.from({ length: matcher.groupCount() + 1 }, (_, group) => matcher.group(group) ?? '');
}

/** The groups of the first match, with the whole of it as group 0. It takes linear time, whoever wrote the pattern. */
export function search(pattern: Pattern, text: string): readonly string[] | undefined {
  const latest = latestSearches.get(pattern);
  if (latest?.text === text) return latest.groups;
  const groups = groupsOf(pattern, text);
  latestSearches.set(pattern, { text, groups });
  return groups;
}

/** Whether an encoded path can match. Most patterns begin with other text, which shows without compiling them. */
export function mayMatchPath({ source }: Pattern, path: string): boolean {
  return !source.startsWith('^') || path.toLowerCase().startsWith(literalPrefix(source.slice(1)).toLowerCase());
}
