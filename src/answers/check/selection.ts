import type { Severity } from '../../model/problem.ts';
import type { Ingress } from '../../objects/types.ts';
import { IGNORE_ANNOTATION, matchesReason, parsePatterns, type ReasonPattern } from './patterns.ts';
import { type Finding, SEVERITIES } from './report.ts';

/** Which findings the user wants. None of it changes a verdict. */
export interface Selection {
  /** Findings that match are dropped, and do not count for the exit code. */
  ignore?: readonly ReasonPattern[];
  /** Lesser findings are not shown, but still count. */
  severity?: Severity;
  /** Findings that do not match are not shown, but still count. */
  only?: readonly ReasonPattern[];
}

export function ignoreListFaults(ingress: Ingress): Finding[] {
  const { fault } = parsePatterns(ingress.annotations[IGNORE_ANNOTATION] ?? '');
  const field = `metadata.annotations[${IGNORE_ANNOTATION}]`;
  return fault ? [{ severity: 'warning', reason: 'UnknownReason', field, ...fault }] : [];
}

/** What closes routes is never ignored: it shares its reason with harmless findings, and must not pass with them. */
export function withoutIgnored(findings: readonly Finding[], { ignore = [] }: Selection, ingress?: Ingress): Finding[] {
  const patterns = [...ignore, ...parsePatterns(ingress?.annotations[IGNORE_ANNOTATION] ?? '').patterns];
  return findings.filter((finding) => finding.closes || !matchesReason(patterns, finding));
}

export function isShown(finding: Finding, { severity = 'notice', only }: Selection): boolean {
  return (
    SEVERITIES.indexOf(finding.severity) <= SEVERITIES.indexOf(severity) && (!only || matchesReason(only, finding))
  );
}
