import { literalOf, type Text } from '../../model/text.ts';
import type { Allowance } from '../limits/allowance.ts';
import { type Case, FILES, matchCases } from './if-conditions.ts';

/** Whether an argument of `try_files` exists. It asks for a directory if it ends in a slash. */
export function existenceCases(candidate: Text, allowance: Allowance): Case[] {
  const parts = candidate.filter((part) => part !== '');
  const last = parts.at(-1);
  const isDirectory = typeof last === 'string' && last.endsWith('/');
  const name = last === '/' ? parts.slice(0, -1) : parts;
  const [first, ...others] = name;
  const isKnown = literalOf(name) !== undefined || (typeof first === 'object' && first.fact === 'path' && !others[0]);
  return isKnown
    ? matchCases(name, isDirectory ? '^/?\\z' : `^${FILES}\\z`, false, allowance)
    : [{ when: [], holds: false }];
}
