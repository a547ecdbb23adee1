import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import type { Pattern } from '../model/text.ts';

const programs = new LRUCache<string, RE2JS>({ max: 256 });

/** Throws if RE2 would refuse the pattern. */
export function compile({ source, ignoreCase }: Pattern): RE2JS {
  const flagged = ignoreCase ? `(?i)${source}` : source;
  let program = programs.get(flagged);
  if (!program) {
    program = RE2JS.compile(flagged);
    programs.set(flagged, program);
  }
  return program;
}

/** The groups of the first match, with the whole of it as group 0. It takes linear time, whoever wrote the pattern. */
export function search(pattern: Pattern, text: string): string[] | undefined {
  const matcher = compile(pattern).matcher(text);
  if (!matcher.find()) return undefined;
  return Array.from({ length: matcher.groupCount() + 1 }, (_, group) => matcher.group(group) ?? '');
}
