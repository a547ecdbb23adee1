import { ONLY } from '../../incremental/reader.ts';
import type { Values } from '../../ingress/options/values.ts';
import { ownerKey, type Problem } from '../../model/problem.ts';
import { assumePodsIfNoneAreListed } from '../explain/assumed-pods.ts';
import { standInServices } from '../survey/stand-ins.ts';
import { byKey, type Survey, settingsNote, type Translated } from '../survey/survey.ts';
import { counted, someOf } from '../terminal.ts';
import { checkDefaultCertificate, checkExpiry } from './certificates.ts';
import { checkClass, checkDefaultClasses } from './classes.ts';
import { Findings } from './findings.ts';
import { describeOptions, isIgnoring, outcomesOf } from './options.ts';
import { ProblemJudge } from './problems.ts';
import {
  type CheckReport,
  type ControllerReport,
  type Finding,
  type ObjectReport,
  VERDICTS,
  type Verdict,
} from './report.ts';

type CheckedKind = Exclude<ObjectReport['kind'], 'File'>;

const SEVERITY_ORDER = ['error', 'warning', 'notice'];

function verdictOf(findings: readonly Finding[]): Verdict {
  if (findings.some(({ closes }) => closes)) return 'closed';
  if (findings.some(({ severity }) => severity === 'error')) return 'broken';
  if (findings.some(isIgnoring)) return 'ignored';
  return findings.some(({ reason }) => reason === 'Differs') ? 'differs' : 'same';
}

function totalsOf(objects: readonly ObjectReport[]): CheckReport['totals'] {
  const ingresses = objects.filter(({ kind }) => kind === 'Ingress');
  const verdicts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0])) as Record<Verdict, number>;
  for (const { verdict } of ingresses) verdicts[verdict]++;
  const findings = objects.flatMap((object) => object.findings);
  const count = (severity: string): number => findings.filter((finding) => finding.severity === severity).length;
  return {
    ingresses: ingresses.length,
    verdicts,
    errors: count('error'),
    warnings: count('warning'),
    notices: count('notice'),
  };
}

/** Gathers what each controller makes of the objects into one report. */
export class Check {
  readonly #survey: Survey;
  readonly #now: Date;
  readonly #judge: ProblemJudge;
  readonly #findings = new Findings();
  /** For each object that a controller has read, by `ownerKey`, the fields of its options. */
  readonly #examined = new Map<string, string[]>();
  readonly #settings = new Set<string>();
  readonly #controllers: ControllerReport[] = [];
  readonly #notes: string[];

  constructor(survey: Survey, now = new Date()) {
    this.#survey = survey;
    this.#now = now;
    this.#judge = new ProblemJudge(survey.inventory);
    this.#notes = [...survey.notes];
  }

  examine(translated: Translated): void {
    const { controller, translation, settings, assumesSettings, objects, graph } = translated;
    this.#takeProblems(translated);
    const standIns = this.#survey.inventory.cluster ? [] : [...standInServices(objects)];
    if (standIns.length > 0) {
      for (const [key, service] of standIns) objects.services.set(key, service);
      graph.settle();
      this.#takeProblems(translated);
    }
    // Routes are larger with pods behind them, and may only then be beyond a limit.
    assumePodsIfNoneAreListed(objects);
    graph.settle();
    this.#takeProblems(translated);
    const served = [...translation.served.values()];
    for (const { info } of served) this.#takeOptions(info.values, assumesSettings);
    const values = translation.settings.get(ONLY);
    if (values && settings && !assumesSettings) {
      this.#settings.add(settings);
      this.#takeOptions(values, false);
    }
    checkExpiry(translated, this.#now, this.#findings);
    checkDefaultCertificate(translated, this.#survey.inventory, this.#now, this.#findings);
    const { ingressClass, controllerClass } = controller.options.classes;
    const identity = { workload: controller.workload, ingressClass, controllerClass };
    this.#controllers.push({ ...identity, configMap: settings, assumesSettings, ingresses: served.length });
    if (served.length > 0) this.#notes.push(...settingsNote(translated));
  }

  /** `only` limits the report to some objects. */
  report(only: (object: ObjectReport) => boolean = () => true): CheckReport {
    checkDefaultClasses(this.#survey, this.#findings);
    const others = (kind: CheckedKind, keys: Iterable<string> = []): ObjectReport[] =>
      [...new Set([...keys, ...this.#findings.keysOf(kind)])].sort().map((key) => this.#objectReport(kind, key));
    const all = [
      ...this.#fileReports(),
      ...others('IngressClass'),
      ...others('ConfigMap', this.#settings),
      ...others('Secret'),
      ...this.#ingressReports(),
    ];
    const objects = all.filter(only);
    const totals = totalsOf(objects);
    const notes = [...this.#notes, ...this.#closingNotes(totals)];
    return { cluster: this.#survey.inventory.cluster, controllers: this.#controllers, notes, objects, totals };
  }

  #takeProblems({ translation }: Translated): void {
    const problems = [...translation.model.problems.values()].flat();
    const take = (problem: Problem): void =>
      this.#findings.add(problem.object.kind, problem.object.key, this.#judge.findingOf(problem));
    for (const problem of problems) {
      if (!problem.causedBy) take(problem);
    }
    // A culprit that only lacks a Secret which is not in these files closes nothing, as far as is known.
    for (const problem of problems) {
      if (problem.causedBy && this.#findings.closes(problem.causedBy.kind, problem.causedBy.key)) take(problem);
    }
  }

  #takeOptions(values: Values, assumesSettings: boolean): void {
    this.#examined.set(ownerKey(values.owner), describeOptions(values, assumesSettings, this.#findings));
  }

  #ingressReports(): ObjectReport[] {
    return [...this.#survey.inventory.objects.ingresses.entries()].sort(byKey).map(([key, ingress]) => {
      const isUnserved = checkClass(key, ingress, this.#survey, this.#findings);
      const report = this.#objectReport('Ingress', key);
      if (this.#examined.has(ownerKey({ kind: 'Ingress', key }))) return report;
      return { ...report, verdict: isUnserved ? 'unserved' : 'skipped' };
    });
  }

  #objectReport(kind: CheckedKind, key: string): ObjectReport {
    const { locate } = this.#survey.inventory;
    const findings = this.#findings
      .of(kind, key)
      .map((finding) => ({ ...finding, ...locate(kind, key, finding.field) }))
      .sort((left, right) => SEVERITY_ORDER.indexOf(left.severity) - SEVERITY_ORDER.indexOf(right.severity));
    const options = outcomesOf(this.#examined.get(`${kind} ${key}`) ?? [], findings);
    return { kind, name: key, ...locate(kind, key), verdict: verdictOf(findings), options, findings };
  }

  #fileReports(): ObjectReport[] {
    const reports = new Map<string, ObjectReport>();
    for (const { file, line, message } of this.#survey.inventory.faults) {
      const report = reports.get(file) ?? {
        kind: 'File',
        name: file,
        file,
        verdict: 'broken',
        options: {},
        findings: [],
      };
      report.findings.push({
        severity: 'error',
        reason: 'InvalidFile',
        field: '',
        message,
        file,
        line: line || undefined,
      });
      reports.set(file, report);
    }
    return [...reports.values()];
  }

  #closingNotes({ ingresses, verdicts }: CheckReport['totals']): string[] {
    const refused = [...this.#survey.inventory.refused].sort();
    const notes: string[] = [];
    if (refused.length > 0) {
      notes.push(`You may not read ${someOf(refused)}, so certificates and guards that need them were not checked.`);
    }
    if (verdicts.skipped > 0) {
      const skipped = counted(verdicts.skipped, 'Ingress');
      notes.push(
        `Skipped ${skipped} of other controllers or namespaces. To check another class, give --ingress-class.`,
      );
    }
    if (ingresses === 0) notes.push('No Ingress was found.');
    return notes;
  }
}
