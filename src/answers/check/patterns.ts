// `REASON` or `REASON:ANNOTATION`, as --ignore, --only and the annotation take them.
import { likelySpelling } from '../../support/spelling.ts';
import { FINDING_REASONS, type Finding, type FindingReason } from './report.ts';

export const IGNORE_ANNOTATION = 'portico.dev/ignore';

export interface ReasonPattern {
  reason: FindingReason;
  /** An annotation, with or without its prefix, or a key. */
  option?: string;
}

export interface ParsedPatterns {
  patterns: ReasonPattern[];
  /** What is wrong with the first item that cannot be used. */
  fault?: { message: string; fix: string };
}

const BY_LOWER_CASE = new Map(FINDING_REASONS.map((reason) => [reason.toLowerCase(), reason]));

export function parsePatterns(list: string): ParsedPatterns {
  const parsed: ParsedPatterns = { patterns: [] };
  for (const item of list.split(/[\s,]+/).filter(Boolean)) {
    const [word = '', option] = item.split(':');
    const reason = BY_LOWER_CASE.get(word.toLowerCase());
    if (reason) {
      parsed.patterns.push({ reason, option: option || undefined });
    } else if (!parsed.fault) {
      const meant = BY_LOWER_CASE.get(likelySpelling(word, BY_LOWER_CASE.keys()) ?? '');
      const message = `${/^[a-z]{1,30}$/i.test(word) ? `"${word}"` : 'An item'} is not a reason.`;
      parsed.fault = { message, fix: meant ? `Did you mean ${meant}?` : 'docs/checking.md lists them.' };
    }
  }
  return parsed;
}

export function matchesReason(patterns: readonly ReasonPattern[], { reason, field }: Finding): boolean {
  const names = (option: string): boolean => field.endsWith(`[${option}]`) || field.endsWith(`/${option}]`);
  return patterns.some((pattern) => pattern.reason === reason && (!pattern.option || names(pattern.option)));
}
