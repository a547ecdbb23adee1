// Keeps `objects.discoveries` filled, for as long as a policy reads them.
import * as z from 'zod';
import type { Loader } from '../../incremental/input.ts';
import { splitKey } from '../../objects/keys.ts';
import type { Objects } from '../../objects/objects.ts';
import {
  type Discovery,
  type DiscoveryRequest,
  discoveryRequestIn,
  type ProviderEndpoints,
} from '../../objects/route-policy/discovery.ts';
import { backoffMs, jitter, pause } from '../../support/backoff.ts';
import { messageOf } from '../../support/errors.ts';
import type { Logger } from '../../support/log.ts';
import { fetchDocument } from './fetch-document.ts';
import { Turns } from './turns.ts';

const REFRESH_MS = 3_600_000;
const RETRY_MS = { first: 500, max: 60_000 };
/** How long a cold start waits for a provider, so that one that is up closes no route on the way. */
const GRACE_MS = 2000;

const PENDING: Discovery = { failure: 'pending' };

const url = z.string().max(2000);
const DOCUMENT = z.object({
  issuer: url,
  authorization_endpoint: url,
  token_endpoint: url,
  end_session_endpoint: url.nullish(),
  jwks_uri: url.nullish(),
});

function endpointsIn(text: string): ProviderEndpoints {
  try {
    const document = DOCUMENT.parse(JSON.parse(text));
    return {
      issuer: document.issuer,
      authorizationEndpoint: document.authorization_endpoint,
      tokenEndpoint: document.token_endpoint,
      ...(document.end_session_endpoint && { endSessionEndpoint: document.end_session_endpoint }),
      ...(document.jwks_uri && { jwksURI: document.jwks_uri }),
    };
  } catch {
    throw new Error('its answer is no discovery document');
  }
}

export interface DiscovererOptions {
  objects: Objects;
  fromFiles: boolean;
  isStarting(): boolean;
  log: Logger;
}

interface Job {
  request: DiscoveryRequest;
  stop: AbortController;
  /** The last that were found. They stay while the provider fails. */
  endpoints?: ProviderEndpoints;
}

export class Discoverer implements Loader {
  readonly #options: DiscovererOptions;
  readonly #jobs = new Map<string, Job>();
  /** By policy. */
  readonly #latestJobs = new Map<string, Job>();
  readonly #turns = new Turns();

  constructor(options: DiscovererOptions) {
    this.#options = options;
    options.objects.discoveries.loadOnDemand(this);
  }

  want(key: string): void {
    const request = discoveryRequestIn(key);
    const job: Job = { request, stop: new AbortController(), endpoints: this.#remembered(request) };
    this.#jobs.set(key, job);
    this.#latestJobs.set(request.policy, job);
    void this.#run(key, job);
  }

  release(key: string): void {
    const job = this.#jobs.get(key);
    if (!job) return;
    job.stop.abort();
    this.#jobs.delete(key);
    const { policy } = job.request;
    if (this.#latestJobs.get(policy) === job) this.#latestJobs.delete(policy);
  }

  stop(): void {
    for (const key of this.#jobs.keys()) this.release(key);
  }

  /** From before the policy's CA changed, or from its status, which outlasts the controller. */
  #remembered({ policy, issuer }: DiscoveryRequest): ProviderEndpoints | undefined {
    const earlier = this.#latestJobs.get(policy)?.endpoints;
    const inStatus = this.#options.objects.statuses.routePolicies.get(policy)?.status.provider;
    return [earlier, inStatus].find((endpoints) => endpoints?.issuer === issuer);
  }

  async #run(key: string, job: Job): Promise<void> {
    const { objects, isStarting } = this.#options;
    const { signal } = job.stop;
    const publish = (otherwise: Discovery): void => {
      if (!signal.aborted) objects.discoveries.set(key, job.endpoints ? { endpoints: job.endpoints } : otherwise);
    };
    const grace = setTimeout(() => publish(PENDING), isStarting() && !job.endpoints ? GRACE_MS : 0);
    let failures = 0;
    while (!signal.aborted) {
      const discovery = await this.#ask(job, failures);
      clearTimeout(grace);
      if ('endpoints' in discovery) job.endpoints = discovery.endpoints;
      failures = 'endpoints' in discovery ? 0 : failures + 1;
      publish(discovery);
      await pause(failures > 0 ? backoffMs(failures, RETRY_MS.first, RETRY_MS.max) : jitter(REFRESH_MS), signal);
    }
  }

  async #ask({ request, stop }: Job, failures: number): Promise<Discovery> {
    const { fromFiles, log } = this.#options;
    const { policy, issuer } = request;
    const tell = (why: string): void => {
      if (stop.signal.aborted) return;
      log[failures === 0 ? 'warn' : 'debug'](
        { policy, issuer },
        `OpenID discovery has failed, and is repeated: ${why}`,
      );
    };
    try {
      const [namespace] = splitKey(policy);
      const document = await this.#turns.take(namespace, () => fetchDocument(request, fromFiles, stop.signal));
      const endpoints = endpointsIn(document);
      if (endpoints.issuer === issuer) return { endpoints };
      tell(`the document names the issuer ${JSON.stringify(endpoints.issuer)}`);
      return { failure: 'otherIssuer' };
    } catch (error) {
      tell(messageOf(error));
      return { failure: 'noDocument' };
    }
  }
}
