// The decision of the validating webhook: which of an Ingress's problems refuse it, and which are only warnings.
import type { Collection } from '../incremental/collection.ts';
import { feed } from '../incremental/feed.ts';
import type { Graph } from '../incremental/graph.ts';
import { settledReader } from '../incremental/reader.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import { policyOptions } from '../ingress/features/policy.ts';
import { valueIn } from '../ingress/options/values.ts';
import { CLASS_ANNOTATION } from '../ingress/parse/classes.ts';
import { DEFAULT_BACKEND_FIELD } from '../ingress/parse/host-rule.ts';
import { isOurs } from '../ingress/parse/selection.ts';
import { CATCH_ALL } from '../model/host.ts';
import { describeProblem, type Problem, type Reason, severityOf } from '../model/problem.ts';
import type { Objects } from '../objects/objects.ts';
import type { Ingress } from '../objects/types.ts';
import { shortHash } from '../support/hash.ts';
import type { Translation } from '../translation/build-model.ts';
import { annotationOf, isRefused } from './refusal.ts';
import { strictPathFaults } from './strict-paths.ts';
import { keyOfIngress, problemsInTrial } from './trial.ts';

export interface AdmissionVerdict {
  /** The Ingress is admitted if there are none. */
  refusals: string[];
  warnings: string[];
}

/** A `creationTimestamp` that sorts after every real one. */
const AFTER_ALL_OTHERS = '9999';
/** The controller loads only the Secrets and ConfigMaps in use, so a trial cannot tell that one is missing. */
const UNKNOWABLE: Reason[] = ['MissingSecret', 'MissingConfigMap'];

const hostsOf = ({ rules }: Ingress): string[] =>
  rules.length === 0 ? [CATCH_ALL] : rules.map(({ host }) => host || CATCH_ALL);

/**
 * Tells whether an update keeps an old fault. The text stays if a list is reordered, and changes if the annotation is
 * edited.
 */
function identityOf(problem: Problem, { annotations }: Ingress): string {
  const annotation = annotationOf(problem);
  const value = annotation && shortHash(annotations[annotation] ?? '');
  return `${problem.field.replace(/\[\d+\]/g, '')} ${problem.message} ${value}`;
}

interface Faults {
  refused: Problem[];
  tolerated: Problem[];
}

/** Decides on an Ingress by translating it together with those that share a host with it. It changes nothing. */
export class Judge {
  readonly #objects: Objects;
  readonly #controller: ControllerOptions;
  readonly #settings: Translation['settings'];
  readonly #users: Translation['users'];
  readonly #keysByHost: Collection<readonly string[]>;
  #latest: Promise<unknown> = Promise.resolve();

  constructor(graph: Graph, objects: Objects, { served, settings, users }: Translation, controller: ControllerOptions) {
    this.#objects = objects;
    this.#controller = controller;
    this.#settings = settings;
    this.#users = users;
    this.#keysByHost = graph.group(
      'ingressesByHost',
      feed(served, ({ hostRules }, key) => hostRules.map(({ host }) => [host, key] as const)),
    );
  }

  /** `previous` is the stored version, whose faults are not held against an update. */
  judge(candidate: Ingress, previous?: Ingress): Promise<AdmissionVerdict> {
    // One at a time, since trials side by side would add up their pauses and their memory.
    const verdict = this.#latest.then(() => this.#judge(candidate, previous));
    this.#latest = verdict.catch(() => {});
    return verdict;
  }

  async #judge(candidate: Ingress, previous?: Ingress): Promise<AdmissionVerdict> {
    if (!this.#isOurs(candidate)) return { refusals: [], warnings: [] };
    const { refused, tolerated } = await this.#faultsOf(candidate);
    const known = new Set<string>();
    if (refused.length > 0 && previous && this.#isOurs(previous)) {
      for (const problem of (await this.#faultsOf(previous)).refused) known.add(identityOf(problem, previous));
    }
    const isKnown = (problem: Problem): boolean => known.has(identityOf(problem, candidate));
    return {
      refusals: refused.filter((problem) => !isKnown(problem)).map(describeProblem),
      warnings: [...refused.filter(isKnown), ...tolerated].map(describeProblem),
    };
  }

  #isOurs(ingress: Ingress): boolean {
    return isOurs(ingress, settledReader, this.#objects, this.#controller);
  }

  async #faultsOf(ingress: Ingress): Promise<Faults> {
    const neighbours = this.#neighboursOf(ingress);
    const dated = { ...ingress, created: ingress.created || AFTER_ALL_OTHERS };
    const problems = await problemsInTrial(this.#objects, this.#users, this.#controller, dated, neighbours);
    const settings = this.#settings.value;
    const isStrict = settings !== undefined && valueIn(settings, policyOptions.strictPaths);
    const isTooLarge = problems.some(({ reason, field }) => reason === 'TooLarge' && field === 'spec.rules');
    const duplicates = isTooLarge ? [] : await this.#duplicatesOf(ingress, neighbours);
    const duplicated = new Set(duplicates.map(({ field }) => field));
    const faults: Faults = { refused: [...duplicates, ...(isStrict ? strictPathFaults(ingress) : [])], tolerated: [] };
    for (const problem of problems) {
      if (UNKNOWABLE.includes(problem.reason) || severityOf(problem) === 'notice') continue;
      if (problem.reason === 'Conflict') {
        if (!duplicated.has(problem.field)) faults.tolerated.push(problem);
      } else if (isRefused(problem, ingress, this.#controller.annotationsPrefix)) {
        faults.refused.push(problem);
      } else {
        faults.tolerated.push(problem);
      }
    }
    return faults;
  }

  /**
   * The conflicts that ingress-nginx refuses: over a host and path, where neither Ingress has the annotation `canary`,
   * true or false. The Ingress is translated as the youngest, since an old one would win the path, and without its
   * guards, which might close the host.
   */
  async #duplicatesOf(ingress: Ingress, neighbours: Ingress[]): Promise<Problem[]> {
    const isPlain = ({ annotations }: Ingress): boolean =>
      annotations[`${this.#controller.annotationsPrefix}/canary`] === undefined;
    const bare = (full: Ingress): Ingress => {
      const annotations = Object.entries(full.annotations).filter(([name]) => name === CLASS_ANNOTATION);
      return { ...full, tls: [], annotations: Object.fromEntries(annotations) };
    };
    const rivals = neighbours.filter(isPlain).map(bare);
    if (!isPlain(ingress) || rivals.length === 0) return [];
    const youngest = { ...bare(ingress), created: AFTER_ALL_OTHERS };
    const problems = await problemsInTrial(this.#objects, this.#users, this.#controller, youngest, rivals);
    return problems.filter(({ reason, field }) => reason === 'Conflict' && field !== DEFAULT_BACKEND_FIELD);
  }

  /** The served Ingresses that share a host with this one, each cut down to those hosts. */
  #neighboursOf(ingress: Ingress): Ingress[] {
    const hosts = new Set(hostsOf(ingress));
    const keys = new Set([...hosts].flatMap((host) => this.#keysByHost.get(host) ?? []));
    keys.delete(keyOfIngress(ingress));
    return [...keys].flatMap((key) => {
      const other = this.#objects.ingresses.get(key);
      if (!other) return [];
      const rules = other.rules.filter(({ host }) => hosts.has(host || CATCH_ALL));
      return rules.length === 0 && other.rules.length > 0 ? [] : [{ ...other, rules }];
    });
  }
}
