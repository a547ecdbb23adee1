// A verdict compares with ingress-nginx, and a severity says what needs mending. A bad value that both proxies drop
// is an error, and the same.
import { type Finding, type FindingReason, IMPACTS, type Impact, type ObjectOutcome, type Verdict } from './report.ts';

const IGNORING: ReadonlySet<FindingReason> = new Set(['InvalidValue', 'Unsupported', 'Overridden', 'SkippedItem']);

const isIgnoring = ({ reason, asInNginx }: Finding): boolean => IGNORING.has(reason) && !asInNginx;
const differs = ({ reason, severity }: Finding): boolean =>
  reason === 'Differs' || (reason === 'BackendCertificate' && severity === 'warning');

export function outcomeOf(findings: readonly Finding[]): ObjectOutcome {
  if (findings.some(({ closes }) => closes)) return 'closed';
  if (findings.some(isIgnoring)) return 'ignored';
  return findings.some(differs) ? 'differs' : 'same';
}

export function verdictOf(findings: readonly Finding[]): Verdict {
  const outcome = outcomeOf(findings);
  const isBroken = findings.some(({ severity, asInNginx }) => severity === 'error' && !asInNginx);
  return isBroken && outcome !== 'closed' ? 'broken' : outcome;
}

export function impactOf(finding: Finding): Impact {
  const verdict = verdictOf([finding]);
  return verdict === 'closed' || verdict === 'broken' || verdict === 'ignored' || verdict === 'differs'
    ? verdict
    : finding.severity;
}

export function worstFirst(left: Finding, right: Finding): number {
  return IMPACTS.indexOf(impactOf(left)) - IMPACTS.indexOf(impactOf(right));
}
