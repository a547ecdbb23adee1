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
  #waiting: Request[] = [];
  #isServing = false;

  /** Returns whether it is held. One kind's requests may pass another's, but not each other. */
  hold(request: Request, stage: StartStage): boolean {
    this.#isServing ||= Object.keys(request.versions).length > 0;
    if (this.#mayPass(request, stage)) return false;
    this.#waiting.push(request);
    return true;
  }

  /** The held requests that a new stage allows. */
  release(stage: StartStage): Request[] {
    const due = this.#waiting.filter((request) => this.#mayPass(request, stage));
    this.#waiting = this.#waiting.filter((request) => !this.#mayPass(request, stage));
    return due;
  }

  /** A proxy that already serves gets nothing incomplete. */
  #mayPass({ kind }: Request, stage: StartStage): boolean {
    return stage === 'open' || (!this.#isServing && kind !== undefined && ANSWERED[stage].includes(kind));
  }
}
