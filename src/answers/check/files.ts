import type { FileFault } from '../../sources/files/faults.ts';
import type { Inventory } from '../survey/inventory.ts';
import type { Finding, ObjectReport } from './report.ts';
import { verdictOf } from './verdicts.ts';

/** A report for each file that has a fault or a duplicate key. */
export function fileReports({ faults, duplicateKeys }: Inventory): ObjectReport[] {
  const byFile = new Map<string, Finding[]>();
  const add = ({ file, line, message }: FileFault, kind: Pick<Finding, 'severity' | 'reason'>): void => {
    const findings = byFile.get(file) ?? [];
    findings.push({ ...kind, field: '', message, file, line: line || undefined });
    byFile.set(file, findings);
  };
  for (const fault of faults) add(fault, { severity: 'error', reason: 'InvalidFile' });
  for (const key of duplicateKeys) add(key, { severity: 'warning', reason: 'DuplicateKey' });
  return [...byFile].map(([file, findings]) => {
    return { kind: 'File', name: file, file, verdict: verdictOf(findings), options: {}, findings };
  });
}
