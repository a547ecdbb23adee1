import type { Reason, Severity } from '../../model/problem.ts';
import type { ClassFault } from '../survey/class-faults.ts';

// The result of `portico check`. It is also its JSON output, which docs/checking.md describes.

/** The model's reasons, and those that lie outside a pure function of one controller's objects. */
export type FindingReason =
  | Reason
  | ClassFault['reason']
  | 'InvalidFile'
  | 'SeveralControllers'
  | 'LeftBehind'
  | 'SeveralDefaultClasses'
  | 'ExpiredCertificate'
  | 'ExpiringCertificate'
  | 'NeedsSetting'
  | 'NotChecked'
  | 'Differs';

export interface Finding {
  severity: Severity;
  reason: FindingReason;
  field: string;
  message: string;
  /** Absent where nothing needs doing. */
  fix?: string;
  /** Some routes refuse their traffic because of it. */
  closes?: true;
  file?: string;
  line?: number;
}

export type Outcome = 'same' | 'differs' | 'ignored' | 'closed';

/** The best first. */
export const VERDICTS = ['same', 'differs', 'ignored', 'broken', 'closed', 'unserved', 'skipped'] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface ObjectReport {
  kind: 'Ingress' | 'ConfigMap' | 'IngressClass' | 'Secret' | 'File';
  /** `namespace/name`, a class's name or a file's path. */
  name: string;
  file?: string;
  line?: number;
  verdict: Verdict;
  /** What becomes of each annotation or ConfigMap key. */
  options: Record<string, Outcome>;
  findings: Finding[];
}

export interface ControllerReport {
  workload?: string;
  ingressClass: string;
  controllerClass: string;
  configMap?: string;
  assumesSettings: boolean;
  ingresses: number;
}

export interface CheckReport {
  cluster?: string;
  controllers: ControllerReport[];
  notes: string[];
  objects: ObjectReport[];
  totals: { ingresses: number; verdicts: Record<Verdict, number>; errors: number; warnings: number; notices: number };
}
