// The result of `portico check`. It is also its JSON output, so a field may be added but not changed.

import { REASONS, type Severity } from '../../model/problem.ts';
import type { PredictedStatus } from './gateways.ts';

/** The model's reasons, and those that lie outside a pure function of one controller's objects. */
export const FINDING_REASONS = [
  ...REASONS,
  ...(['InvalidFile', 'DuplicateKey', 'MissingClass', 'UnknownClass', 'UnwatchedNamespace'] as const),
  ...(['SeveralControllers', 'LeftBehind', 'SeveralDefaultClasses', 'NeedsSetting', 'NotChecked'] as const),
  ...(['ExpiredCertificate', 'ExpiringCertificate', 'BackendCertificate', 'DrainsOnChange'] as const),
  ...([
    'NotYetValidCertificate',
    'Differs',
    'IdleGuard',
    'UnknownReason',
    'MissingPolicy',
    'MissingTarget',
    'UnusedPolicy',
  ] as const),
];
export type FindingReason = (typeof FINDING_REASONS)[number];

/** The worst first. */
export const SEVERITIES = ['error', 'warning', 'notice'] as const satisfies Severity[];

export interface Finding {
  severity: Severity;
  reason: FindingReason;
  field: string;
  message: string;
  /** Absent where nothing needs doing. */
  fix?: string;
  /** Some routes refuse their traffic because of this finding. */
  closes?: true;
  /** ingress-nginx ignores it too, so it does not count for the verdict. */
  asInNginx?: true;
  /** The object that the files lack, such as `Service shop/web`. */
  absent?: string;
  file?: string;
  line?: number;
}

export type ObjectOutcome = 'same' | 'differs' | 'ignored' | 'closed';

/** The best first. */
export const VERDICTS = ['same', 'differs', 'ignored', 'broken', 'closed', 'unserved', 'skipped'] as const;
export type Verdict = (typeof VERDICTS)[number];

export interface ObjectReport {
  /** As in its manifest, or `File`. */
  kind: string;
  /** `namespace/name`, a class's name or a file's path. */
  name: string;
  file?: string;
  line?: number;
  verdict: Verdict;
  /** What becomes of each annotation or ConfigMap key. */
  options: Record<string, ObjectOutcome>;
  /** For Gateway API's objects: what this controller would write, without times and addresses. */
  status?: PredictedStatus;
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

/** The verdict that a finding leads to or, if it leads to none, its severity. The worst first. */
export const IMPACTS = ['closed', 'broken', 'ignored', 'differs', 'error', 'warning', 'notice'] as const;
export type Impact = (typeof IMPACTS)[number];

/** The findings that share an impact, a reason and an option. */
export interface Cause {
  impact: Impact;
  reason: FindingReason;
  /** The annotation or key. */
  option?: string;
  /** The message of the first finding with this cause. */
  message: string;
  /** Set if other findings with this cause have another message. */
  isExample?: true;
  /** The names of the objects that have such a finding. */
  objects: string[];
}

interface Installation {
  workload: string;
  /** `namespace/name`, from `--publish-service`. */
  service?: string;
  addresses: string[];
}

export interface Migration {
  /** ingress-nginx. */
  from: Installation;
  /** The Portico beside it. */
  to?: Installation;
  /** `namespace/name` of ingress-nginx's Lease, unless it elects no leader. */
  lease?: string;
  /** Whether ingress-nginx still writes the status of Ingresses. */
  writesStatus: boolean;
}

export interface CheckReport {
  cluster?: string;
  controllers: ControllerReport[];
  notes: string[];
  objects: ObjectReport[];
  migrations: Migration[];
  generalDifferences: string[];
  causes: Cause[];
  totals: {
    ingresses: number;
    verdicts: Record<Verdict, number>;
    errors: number;
    warnings: number;
    notices: number;
    /** How many of the errors, warnings and notices a filter leaves out. */
    hidden: number;
    /** Findings on an ignore list, which count for nothing else. */
    suppressed: number;
  };
}
