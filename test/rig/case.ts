import { messageOf } from '../../src/support/errors.ts';
import { barrier } from './barrier.ts';
import { CaseChecks } from './case-checks.ts';
import { type CaseSpec, parseSpec, type Spec, type Step } from './case-spec.ts';
import { CaseWorld } from './case-world.ts';
import type { Program } from './process.ts';

let cases = 0;

function configures(part: Spec | Step): boolean {
  return 'config' in part || 'tcpServices' in part || 'udpServices' in part;
}

function labelOf(step: Step): string {
  if ('request' in step) return step.request.url;
  if ('ingress' in step) return `Ingress ${step.ingress}`;
  return Object.keys(step).join(', ');
}

/** Serves a case's Ingresses in some other form. */
export interface Substitute {
  /** After each change. It returns once the change is served. */
  serve(world: CaseWorld): Promise<void>;
  withdraw(): Promise<void>;
}

/** One black-box case, in a Kubernetes namespace of its own. */
export class Case {
  readonly namespace = `case-${cases++}`;
  /** Whether no other case may run beside it. */
  readonly alone: boolean;
  readonly needsIPv6: boolean;
  readonly #spec: Spec;
  readonly #configures: boolean;
  readonly #world: CaseWorld;

  readonly #substitute: Substitute | undefined;

  constructor(spec: CaseSpec, substitute?: Substitute) {
    this.#substitute = substitute;
    this.#spec = parseSpec(spec, this.namespace);
    const { steps, backends = {}, alone = false } = this.#spec;
    this.#configures = [this.#spec, ...steps].some(configures);
    this.#world = new CaseWorld(this.namespace, this.#spec, substitute !== undefined);
    this.alone = alone || this.#configures;
    this.needsIPv6 =
      Object.values(backends).some((backend) => backend.family === 'IPv6') ||
      steps.some((step) => 'request' in step && step.request.from?.includes(':'));
  }

  /** Throws at the first step that does not hold. Either way, the case's objects and settings are undone. */
  async run(subject: Program): Promise<void> {
    subject.assertRunning();
    const checks = new CaseChecks(this.#world, subject);
    try {
      await this.#setUp(subject);
      for (const [index, step] of this.#spec.steps.entries()) {
        await this.#take(step, checks, subject).catch((error) => {
          throw new Error(`step ${index + 1} (${labelOf(step)}) in ${this.namespace}: ${messageOf(error)}`);
        });
      }
    } finally {
      await this.#cleanUp(subject);
    }
  }

  async #setUp(subject: Program): Promise<void> {
    const { objects = [], ingresses = [] } = this.#spec;
    await this.#world.prepare();
    if (this.#configures) {
      await this.#world.configure(this.#spec);
      await this.#settle(subject);
    }
    await this.#world.apply([...objects, ...ingresses.map((short) => this.#world.ingress(short))]);
    await this.#substitute?.serve(this.#world);
    await this.#settle(subject);
  }

  async #take(step: Step, checks: CaseChecks, subject: Program): Promise<void> {
    if ('request' in step || 'datagram' in step) return checks.traffic(step);
    if ('ingress' in step) return checks.ingress(step);
    if ('expect' in step) return checks.wholeLog(step.expect);

    const world = this.#world;
    if ('apply' in step) {
      await world.apply(step.apply);
    } else if ('ingresses' in step) {
      await world.apply(step.ingresses.map((short) => world.ingress(short)));
    } else if ('certs' in step) {
      await world.issue(step.certs);
    } else if ('delete' in step) {
      for (const reference of step.delete) await world.delete(reference);
    } else if ('scale' in step) {
      for (const [name, pods] of Object.entries(step.scale)) await world.backend(name).scale(pods);
    } else {
      await world.configure(step);
    }
    // Routes are not written again for pods or certificates, so they must follow those by themselves.
    if (!('scale' in step || 'certs' in step)) await this.#substitute?.serve(world);
    await this.#settle(subject);
  }

  #settle(subject: Program): Promise<void> {
    return barrier({ subject, config: this.#world.settings.config });
  }

  async #cleanUp(subject: Program): Promise<void> {
    await this.#substitute?.withdraw();
    await this.#world.removeObjects();
    if (!this.#configures) return;
    await this.#world.configure({ config: {}, tcpServices: {}, udpServices: {} });
    await this.#settle(subject);
  }
}
