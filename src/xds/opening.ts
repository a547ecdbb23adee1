import type { ResourceKind } from './resource.ts';
import type { Request } from './wire.ts';

/**
 * The steps of a cold start, in the order in which a new Envoy asks. It can take in one step's resources while the
 * controller works out the next, and it serves nothing until it has them all.
 */
export type StartStage = 'closed' | 'clusters' | 'listeners' | 'open';

const ANSWERED: Record<Exclude<StartStage, 'open'>, readonly ResourceKind[]> = {
  closed: [],
  clusters: ['clusters', 'endpoints'],
  listeners: ['clusters', 'endpoints', 'secrets', 'extensions', 'tokenBuckets', 'chains', 'listeners'],
};

/** Holds back the requests of one stream that cannot be answered yet. */
export class Opening {
  readonly #waiting: Request[] = [];
  #isServing = false;

  add(request: Request): void {
    this.#isServing ||= Object.keys(request.versions).length > 0;
    this.#waiting.push(request);
  }

  /** In the order of their arrival. A proxy that already serves gets nothing that is incomplete. */
  *due(stage: StartStage): Generator<Request> {
    const mayPass = ({ kind }: Request): boolean =>
      stage === 'open' || (!this.#isServing && kind !== undefined && ANSWERED[stage].includes(kind));
    while (this.#waiting[0] && mayPass(this.#waiting[0])) yield this.#waiting.shift() as Request;
  }
}
