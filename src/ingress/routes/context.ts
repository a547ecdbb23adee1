import type { Collection } from '../../incremental/collection.ts';
import type { Reader } from '../../incremental/reader.ts';
import type { ObjectRef } from '../../model/owner.ts';
import type { Problem, Reason } from '../../model/problem.ts';
import type { ReadonlyObjects } from '../../objects/objects.ts';
import type { RoutePolicies } from '../../policy/policies.ts';
import type { References } from '../../references/references.ts';
import { FIX_FOR_UNREADABLE, isUnreadable } from '../../references/unreadable.ts';
import { ValueError } from '../../references/value-error.ts';
import { InputFault } from '../../support/errors.ts';
import type { ControllerOptions } from '../controller-options.ts';
import type { Allowance } from '../limits/allowance.ts';
import { mayRefer, referenceKey } from '../options/object-references.ts';
import type { Option } from '../options/option.ts';
import { nameOfOption } from '../options/option.ts';
import { faultIn, given, problemWith, type Values, valueIn } from '../options/values.ts';
import type { HostClaim, IngressInfo } from '../parse/host-rule.ts';
import type { VariableScope } from '../variables/template.ts';
import type { BackendFacts } from './backend-facts.ts';
import type { CanaryReach } from './canary-reach.ts';

/** The weights of reporting a problem, and of throwing and reporting a fault. Each route that meets one pays again. */
const REPORT_WEIGHT = 20;
const FAULT_WEIGHT = 100;

/** The object whose fault closes routes, and what of it is at fault: an annotation or key by name, never a value. */
export interface Culprit {
  object: ObjectRef;
  part: string;
}

/**
 * Thrown to close a route or host, which then refuses all requests, when a guard cannot be built. The thrower reports
 * why.
 */
export class Closed extends InputFault {
  /** Absent if the fault is plainly in the route's own Ingress. */
  readonly culprit: Culprit | undefined;

  constructor(message: string, culprit?: Culprit) {
    super(message);
    this.culprit = culprit;
  }
}

/** The collections that the translation of a host reads. */
export interface Lookups extends References {
  objects: ReadonlyObjects;
  routePolicies: RoutePolicies;
  claims: Collection<readonly HostClaim[]>;
  /** By `backendKey`. */
  backendFacts: Collection<BackendFacts>;
  confinedCanaries: CanaryReach['confined'];
  /** The id of the certificate that a wildcard host has, if it has TLS. */
  wildcardCertificates: Collection<string>;
}

/** What is shared while one host is built. */
export interface Environment {
  read: Reader;
  lookups: Lookups;
  controller: ControllerOptions;
  settings: Values;
  problems: Problem[];
  /** Pays for the work that is done, and the routes that are made. */
  allowance: Allowance;
  /** Set while closed routes are searched for further faults: a guard that cannot be built is then passed over. */
  isFaultSearch?: true;
  /** `false` keeps the ConfigMap from giving annotations their defaults. */
  inherits?: false;
  /** Passed on to each `VariableScope`; see variables/mapped-variables.ts. */
  onUnknownVariable?: VariableScope['onUnknownVariable'];
}

/** Parsed values that a snippet gives to options, by `nameOfOption`. */
export type Overlay = Readonly<Record<string, unknown>>;

/** A feature's view of one Ingress, or of none: its options, the objects they name, and where faults go. */
export class Context {
  readonly env: Environment;
  readonly ingress: IngressInfo | undefined;
  readonly overlay: Overlay | undefined;

  constructor(env: Environment, ingress?: IngressInfo, overlay?: Overlay) {
    this.overlay = overlay;
    this.env = env;
    this.ingress = ingress;
  }

  /** A snippet's value, else the annotation, else the ConfigMap's key, else the default. */
  value<T>(option: Option<T>): T {
    const source = this.valuesFor(option);
    if (source.broken.length > 0 && source.broken.includes(this.#nameIn(source, option)) && !this.env.isFaultSearch) {
      throw this.closedBy(option, 'is not valid');
    }
    return this.overlaid(option) ?? valueIn(source, option);
  }

  /** A snippet's value alone. */
  overlaid<T>(option: Option<T>): T | undefined {
    return this.overlay?.[nameOfOption(option)] as T | undefined;
  }

  /** The annotation alone. */
  annotated<T>(option: Option<T>): T | undefined {
    return this.ingress && given(this.ingress.values, option);
  }

  /** Builds something from an option that has a value. A `ValueError` is reported, and closes if the option guards. */
  use<T, R>(option: Option<T>, build: (value: NonNullable<T>) => R): R | undefined {
    const value = this.value(option);
    if (value === undefined || value === null) return undefined;
    try {
      return build(value);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      this.fail(option, error);
      return undefined;
    }
  }

  /** Reports a value that cannot be used. Throws `Closed` if the option is a guard. */
  fail(option: Option<unknown>, error: ValueError): void {
    this.env.allowance.spend(FAULT_WEIGHT);
    this.env.problems.push(faultIn(this.valuesFor(option), option, error));
    if (option.guards && !this.env.isFaultSearch) throw this.closedBy(option, error.message);
  }

  /** The error that closes routes for an option. `fault` completes a sentence whose subject is the option. */
  closedBy(option: Option<unknown>, fault: string): Closed {
    const source = this.valuesFor(option);
    const [object, part] = [source.owner, this.#nameIn(source, option)];
    return new Closed(`${part} in ${object.kind} ${object.key} ${fault}`, { object, part });
  }

  report(option: Option<unknown>, reason: Reason, message: string, fix: string): void {
    this.env.allowance.spend(REPORT_WEIGHT);
    this.env.problems.push(problemWith(this.valuesFor(option), option, reason, message, fix));
  }

  reportClosing(option: Option<unknown>, reason: Reason, message: string, fix: string): void {
    this.env.problems.push({ ...problemWith(this.valuesFor(option), option, reason, message, fix), closes: true });
  }

  /** Whether the value comes from a tenant's Ingress, as against the operator's ConfigMap. */
  isTenants(option: Option<unknown>): boolean {
    return this.valuesFor(option) !== this.env.settings;
  }

  /** Where the option's value comes from: the Ingress's annotations, or the ConfigMap. */
  valuesFor(option: Option<unknown>): Values {
    const own = this.ingress?.values;
    if (!own || option.annotation === undefined) return this.env.settings;
    const isSet = given(own, option) !== undefined || own.broken.includes(option.annotation);
    return isSet || option.setting === undefined || this.env.inherits === false ? own : this.env.settings;
  }

  /** The Secret or ConfigMap that `reference`, the value of `option`, names. Throws a `ValueError` without it. */
  named(option: Option<unknown>, reference: string): { key: string; data: Record<string, string> } {
    const source = this.valuesFor(option);
    const key = referenceKey(source, reference);
    const kind = option.names ?? 'Secret';
    if (!mayRefer(source, key, this.env.settings)) {
      const fix = 'Copy it into this namespace, or set allow-cross-namespace-resources in the ConfigMap.';
      throw new ValueError(`names the ${kind} ${key}, which is in another namespace`, fix);
    }
    const { secrets, configMaps } = this.env.lookups.objects;
    const found = this.env.read.get(kind === 'Secret' ? secrets : configMaps, key);
    if (!found && isUnreadable(this.env.read, this.env.lookups.objects, kind, key)) {
      throw new ValueError(`names the ${kind} ${key}, which cannot be read`, FIX_FOR_UNREADABLE, 'Unreadable');
    }
    if (!found) throw new ValueError(`names the ${kind} ${key}, which does not exist`, 'Create it.', `Missing${kind}`);
    return { key, data: found.data };
  }

  #nameIn(source: Values, option: Option<unknown>): string {
    return (source === this.env.settings ? option.setting : option.annotation) ?? '';
  }
}
