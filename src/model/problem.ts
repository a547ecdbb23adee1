import type { ObjectRef, Origin } from './owner.ts';

/** An error breaks what the object asks for, a warning probably does, and a notice is only worth knowing. */
export type Severity = 'error' | 'warning' | 'notice';

/** The reasons of Events, of all producers. Users alert on them, so none is ever renamed. */
const SEVERITIES = {
  InvalidValue: 'error',
  RoutesClosed: 'error',
  Conflict: 'error',
  UnsupportedPath: 'error',
  TooLarge: 'error',
  RejectedByProxy: 'error',
  InternalError: 'error',
  Unreadable: 'error',
  NotAttached: 'error',
  RefNotPermitted: 'error',
  MissingService: 'warning',
  MissingPort: 'warning',
  MissingSecret: 'warning',
  MissingConfigMap: 'warning',
  UnusableCertificate: 'warning',
  CertificateMismatch: 'warning',
  OrphanCanary: 'warning',
  ReachedByCanary: 'warning',
  UnknownAnnotation: 'warning',
  UnknownKey: 'warning',
  ForeignAnnotation: 'warning',
  Unsupported: 'warning',
  Overridden: 'warning',
  SkippedItem: 'warning',
  ShortServiceName: 'warning',
  SuspiciousPath: 'warning',
  ClassDisagreement: 'warning',
  SeveralClasses: 'warning',
  NoEffect: 'notice',
} as const satisfies Record<string, Severity>;

export type Reason = keyof typeof SEVERITIES;

/** A fault, told to the object that owns it. */
export interface Problem extends Origin {
  reason: Reason;
  /** What is wrong and what follows from it, as sentences. */
  message: string;
  /** What to do about it, as a sentence. */
  fix: string;
  /** Set when the fault makes routes refuse their traffic, whatever its reason. */
  closes?: true;
  /** Set when the fault is another object's, so that no edit of this one can mend it. */
  causedBy?: ObjectRef;
}

export const REASONS = Object.keys(SEVERITIES) as Reason[];

export function severityOf(problem: Problem): Severity {
  return problem.closes ? 'error' : SEVERITIES[problem.reason];
}

export function describeProblem(problem: Problem): string {
  const where = problem.field === '' ? '' : `${problem.field}: `;
  return `${where}${problem.message} ${problem.fix}`;
}

const MAX_ANNOUNCED = 100;

/** Of one object's problems, those that get an event and a line in the log. An object may have one for each path. */
export function foremost(problems: readonly Problem[]): readonly Problem[] {
  if (problems.length <= MAX_ANNOUNCED) return problems;
  const ofSeverity = (severity: Severity): Problem[] => problems.filter((problem) => severityOf(problem) === severity);
  return [...ofSeverity('error'), ...ofSeverity('warning'), ...ofSeverity('notice')].slice(0, MAX_ANNOUNCED);
}
