import { LRUCache } from 'lru-cache';
import type { Instruments, Samples } from './instruments.ts';
import { NGINX_PREFIX } from './labels.ts';

/** Anybody who may write an Ingress can make up names. */
const MAX_COUNTED_INGRESSES = 1000;

interface Checks {
  namespace: string;
  ingress: string;
  success: number;
  errors: number;
}

/** The webhook's reviews, as ingress-nginx counts them. */
export class AdmissionMetrics {
  readonly #checks = new LRUCache<string, Checks>({ max: MAX_COUNTED_INGRESSES });
  #lastSeconds = 0;

  record(namespace: string, ingress: string, isAdmitted: boolean, seconds: number): void {
    const key = `${namespace}/${ingress}`;
    const checks = this.#checks.get(key) ?? { namespace, ingress, success: 0, errors: 0 };
    checks[isAdmitted ? 'success' : 'errors']++;
    this.#checks.set(key, checks);
    this.#lastSeconds = seconds;
  }

  measure(instruments: Instruments): void {
    const counts = (result: 'success' | 'errors') => (): Samples =>
      [...this.#checks.values()].map((checks) => [
        { namespace: checks.namespace, ingress: checks.ingress },
        checks[result],
      ]);
    const labels = ['namespace', 'ingress'];
    instruments.counter(
      `${NGINX_PREFIX}check_success`,
      'Reviews that admitted the Ingress.',
      counts('success'),
      labels,
    );
    instruments.counter(`${NGINX_PREFIX}check_errors`, 'Reviews that refused it.', counts('errors'), labels);
    instruments.gauge(
      `${NGINX_PREFIX}admission_roundtrip_duration`,
      'Seconds that the last review took.',
      () => this.#lastSeconds,
    );
  }
}
