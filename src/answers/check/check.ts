import { ownerKey } from '../../model/owner.ts';
import type { Problem } from '../../model/problem.ts';
import { ROUTE_POLICY } from '../../objects/route-policy/schema.ts';
import { assumePodsIfNoneAreListed } from '../explain/assumed-pods.ts';
import { isOfGatewayApi } from '../gateways/objects.ts';
import { policyAttachmentsIn } from '../gateways/policy-attachments.ts';
import { standInServices } from '../survey/stand-ins.ts';
import { byKey, type ControllerTranslation, type Survey, settingsNotes } from '../survey/survey.ts';
import { counted, someOf } from '../terminal.ts';
import { isIgnoredByNginxToo } from './as-in-nginx.ts';
import { checkCanaries } from './canaries.ts';
import { checkDefaultCertificate, checkExpiry } from './certificates.ts';
import { checkClass, checkDefaultClasses } from './classes.ts';
import { fileReports } from './files.ts';
import { Findings } from './findings.ts';
import { type GatewayObject, type GatewayPrediction, joinStatuses } from './gateways.ts';
import { GENERAL_DIFFERENCES } from './general.ts';
import { idleGuard } from './idle-guards.ts';
import { migrationsIn } from './migration.ts';
import { describeOptions, outcomesOf } from './options.ts';
import {
  ancestorsIn,
  followsFromUnseenSecret,
  idlePolicyFindings,
  type PolicyAncestors,
  predictedPolicyStatus,
} from './policies.ts';
import { ProblemJudge } from './problems.ts';
import {
  type CheckReport,
  type ControllerReport,
  type Finding,
  type ObjectReport,
  VERDICTS,
  type Verdict,
} from './report.ts';
import { ignoreListFaults, isShown, type Selection, withoutIgnored } from './selection.ts';
import { causesOf } from './summary.ts';
import { backendCertificateRisks, drainingSettings, SeenCertificates } from './tls-risks.ts';
import { orphanFindings, skippedGatewayNotes } from './unclaimed.ts';
import { verdictOf, worstFirst } from './verdicts.ts';
import { WrittenOptions } from './written.ts';

type CheckedKind = Exclude<ObjectReport['kind'], 'File'>;

const findingsIn = (objects: readonly ObjectReport[]): Finding[] => objects.flatMap(({ findings }) => findings);

/** `all` has every finding, `kept` those that no list ignores, and `shown` those that the filters then let through. */
function totalsOf(all: ObjectReport[], kept: ObjectReport[], shown: ObjectReport[]): CheckReport['totals'] {
  const ingresses = all.filter(({ kind }) => kind === 'Ingress');
  const verdicts = Object.fromEntries(VERDICTS.map((verdict) => [verdict, 0])) as Record<Verdict, number>;
  for (const { verdict } of ingresses) verdicts[verdict]++;
  const findings = findingsIn(kept);
  const count = (severity: string): number => findings.filter((finding) => finding.severity === severity).length;
  return {
    ingresses: ingresses.length,
    verdicts,
    errors: count('error'),
    warnings: count('warning'),
    notices: count('notice'),
    hidden: findings.length - findingsIn(shown).length,
    suppressed: findingsIn(all).length - findings.length,
  };
}

/** Gathers what each controller makes of the objects into one report. */
export class Checker {
  readonly #survey: Survey;
  readonly #now: Date;
  readonly #judge: ProblemJudge;
  readonly #findings = new Findings();
  /** For each object that a controller has read, by `ownerKey`, the fields of its options. */
  readonly #examined = new Map<string, string[]>();
  readonly #settings = new Set<string>();
  readonly #controllers: ControllerReport[] = [];
  /** The translations whose settings could not be read. */
  readonly #assuming: ControllerTranslation[] = [];

  /** Of each translation, the Gateways' first. */
  readonly #ancestors: PolicyAncestors[] = [];

  #gatewayObjects: GatewayObject[] = [];

  constructor(survey: Survey, now = new Date()) {
    this.#survey = survey;
    this.#now = now;
    this.#judge = new ProblemJudge(survey.inventory);
  }

  examine(translated: ControllerTranslation): void {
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
    const { gatewayControllers } = this.#survey;
    const writer = gatewayControllers.find(({ workload }) => workload === controller.workload) ?? gatewayControllers[0];
    if (writer) this.#ancestors.push(ancestorsIn(translation, writer.name));
    const served = [...translation.served.values()];
    const certificates = new SeenCertificates(objects.secrets);
    for (const ingress of served) {
      const written = new WrittenOptions(translated, ingress);
      this.#takeOptions('Ingress', ingress.info.key, written, backendCertificateRisks(written, certificates));
    }
    if (settings && !assumesSettings) {
      const written = new WrittenOptions(translated);
      this.#settings.add(settings);
      this.#takeOptions('ConfigMap', settings, written, drainingSettings(written));
    }
    checkCanaries(served, objects, this.#findings);
    checkExpiry(translated, this.#now, this.#findings);
    checkDefaultCertificate(translated, this.#survey.inventory, this.#now, this.#findings);
    const { ingressClass, controllerClass } = controller.options.classes;
    const identity = { workload: controller.workload, ingressClass, controllerClass };
    this.#controllers.push({ ...identity, configMap: settings, assumesSettings, ingresses: served.length });
    if (served.length > 0 && assumesSettings) this.#assuming.push(translated);
  }

  examineGateways({ all, ancestors, problems, dates, objects }: GatewayPrediction): void {
    this.#ancestors.unshift(ancestors);
    const earlier = this.#gatewayObjects;
    this.#gatewayObjects = all.map((one, at) => ({ ...one, status: joinStatuses(earlier[at]?.status, one.status) }));
    for (const { object, finding } of dates) this.#findings.add(object.kind, object.key, finding);
    for (const problem of problems) {
      this.#findings.add(problem.object.kind, problem.object.key, this.#judge.findingOf(problem, objects));
    }
  }

  /** `isWanted` limits the report to some objects. */
  report(selection: Selection = {}, isWanted: (object: ObjectReport) => boolean = () => true): CheckReport {
    const { inventory } = this.#survey;
    checkDefaultClasses(this.#survey, this.#findings);
    const others = (kind: CheckedKind, keys: Iterable<string> = []): ObjectReport[] =>
      [...new Set([...keys, ...this.#findings.keysOf(kind)])].sort().map((key) => this.#objectReport(kind, key));
    const all = [
      ...fileReports(inventory),
      ...others('IngressClass'),
      ...others('ConfigMap', this.#settings),
      ...others('Secret'),
      ...this.#ingressReports(),
      ...this.#gatewayReports(),
      ...this.#policyReports(),
    ].filter(isWanted);
    const kept = all.map((object) => {
      const ingress = object.kind === 'Ingress' ? inventory.objects.ingresses.get(object.name) : undefined;
      return { ...object, findings: withoutIgnored(object.findings, selection, ingress) };
    });
    const objects = kept.map((object) => ({
      ...object,
      findings: object.findings.filter((finding) => isShown(finding, selection)),
    }));
    const totals = totalsOf(all, kept, objects);
    return {
      cluster: inventory.cluster,
      controllers: this.#controllers,
      notes: [...this.#survey.notes, ...settingsNotes(this.#assuming), ...this.#closingNotes(totals, all)],
      objects,
      migrations: migrationsIn(this.#survey),
      generalDifferences: GENERAL_DIFFERENCES.map(({ brief }) => brief),
      causes: causesOf(objects),
      totals,
    };
  }

  #takeProblem(problem: Problem, translated: ControllerTranslation): void {
    if (followsFromUnseenSecret(problem, translated.translation, this.#survey.inventory)) return;
    const { kind, key } = problem.object;
    const written = new WrittenOptions(
      translated,
      kind === 'Ingress' ? translated.translation.served.get(key) : undefined,
    );
    const finding = this.#judge.findingOf(problem, translated.objects);
    if (isIgnoredByNginxToo(finding, written, this.#survey)) finding.asInNginx = true;
    this.#findings.add(kind, key, finding);
    const guard = idleGuard(finding, written);
    if (guard) this.#findings.add(kind, key, guard);
  }

  #takeProblems(translated: ControllerTranslation): void {
    const problems = [...translated.translation.model.problems.values()].flat();
    const take = (problem: Problem): void => this.#takeProblem(problem, translated);
    for (const problem of problems) {
      if (!problem.causedBy) take(problem);
    }
    // A culprit that only lacks a Secret which is not in these files closes nothing, as far as is known.
    for (const problem of problems) {
      if (problem.causedBy && this.#findings.closes(problem.causedBy.kind, problem.causedBy.key)) take(problem);
    }
  }

  #takeOptions(kind: 'Ingress' | 'ConfigMap', key: string, written: WrittenOptions, risks: Finding[]): void {
    this.#examined.set(ownerKey({ kind, key }), describeOptions(written, this.#findings));
    for (const risk of risks) this.#findings.add(kind, key, risk);
  }

  #ingressReports(): ObjectReport[] {
    return [...this.#survey.inventory.objects.ingresses.entries()].sort(byKey).map(([key, ingress]) => {
      const isUnserved = checkClass(key, ingress, this.#survey, this.#findings);
      for (const fault of ignoreListFaults(ingress)) this.#findings.add('Ingress', key, fault);
      const report = this.#objectReport('Ingress', key);
      if (this.#examined.has(ownerKey({ kind: 'Ingress', key }))) return report;
      return { ...report, verdict: isUnserved ? 'unserved' : 'skipped' };
    });
  }

  #gatewayReports(): ObjectReport[] {
    return this.#gatewayObjects.map(({ kind, key, status }) => {
      const orphans = orphanFindings({ kind, key }, this.#survey.inventory);
      for (const finding of orphans) this.#findings.add(kind, key, finding);
      const isOrphan = orphans.length > 0;
      const report = this.#objectReport(kind, key);
      return status ? { ...report, status } : { ...report, verdict: isOrphan ? 'unserved' : 'skipped' };
    });
  }

  #policyReports(): ObjectReport[] {
    const attachments = [...policyAttachmentsIn(this.#survey.inventory.objects)].sort(byKey);
    return attachments.map(([key, attachedTo]) => {
      for (const finding of idlePolicyFindings(key, attachedTo, this.#survey))
        this.#findings.add(ROUTE_POLICY, key, finding);
      const report = this.#objectReport(ROUTE_POLICY, key);
      const status = predictedPolicyStatus(key, this.#ancestors);
      if (status) return { ...report, status };
      return report.findings.length > 0 ? report : { ...report, verdict: 'skipped' };
    });
  }

  #objectReport(kind: CheckedKind, key: string): ObjectReport {
    const { locate } = this.#survey.inventory;
    const findings = this.#findings
      .of(kind, key)
      .map((finding) => ({ ...finding, ...locate(kind, key, finding.field) }))
      .sort(worstFirst);
    const options = outcomesOf(this.#examined.get(`${kind} ${key}`) ?? [], findings);
    return { kind, name: key, ...locate(kind, key), verdict: verdictOf(findings), options, findings };
  }

  #closingNotes({ ingresses, verdicts }: CheckReport['totals'], all: readonly ObjectReport[]): string[] {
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
    const ofGatewayApi = all.filter(({ kind, name }) => isOfGatewayApi({ kind, key: name }));
    notes.push(...skippedGatewayNotes(ofGatewayApi, this.#survey));
    if (ingresses === 0 && ofGatewayApi.length === 0) notes.push('No Ingress was found.');
    return notes;
  }
}
