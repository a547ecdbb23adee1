import { status } from '@grpc/grpc-js';
import { MAIN_FLEET } from '../model/fleet.ts';
import type { Logger } from '../support/log.ts';
import type { Call } from './connection.ts';
import type { FleetView } from './fleets.ts';
import { type EndStream, keptBytesOf, MAX_UNANSWERED, Quota } from './quotas.ts';
import type { Request } from './wire.ts';

/** The life of one gRPC call, which its fleet's quota may cut short. The main fleet is the operator's, and has none. */
export class AdsStream {
  hasEnded = false;
  onEnd?: () => void;
  readonly #call: Call;
  readonly #quotas: Map<string, Quota>;
  readonly #log: Logger;
  #fleet: string | undefined;
  #quota: Quota | undefined;

  constructor(call: Call, quotas: Map<string, Quota>, log: Logger) {
    this.#call = call;
    this.#quotas = quotas;
    this.#log = log;
    for (const event of ['cancelled', 'end', 'finish']) call.once(event, () => this.#end());
    call.once('end', () => call.end());
  }

  join(fleet: string | undefined): void {
    if (fleet === undefined || fleet === MAIN_FLEET || this.#quota) return;
    const quota = this.#quotas.get(fleet) ?? new Quota();
    this.#quotas.set(fleet, quota);
    this.#fleet = fleet;
    this.#quota = quota;
    // grpc-js says this whenever the HTTP/2 stream has closed, for whatever reason.
    this.#call.once('cancelled', () => {
      quota.release(this.#refuse);
      if (quota.isUnused && this.#quotas.get(fleet) === quota) this.#quotas.delete(fleet);
    });
    quota.admit(this.#refuse);
  }

  /** `unanswered` is the number of responses that the proxy has yet to answer. */
  charge(request: Request, view: FleetView, isHeldBack: boolean, unanswered: number): void {
    if (!this.#quota) return;
    if (unanswered > MAX_UNANSWERED) this.#refuse('it does not answer the responses');
    else this.#quota.charge(this.#refuse, keptBytesOf(request, view, isHeldBack));
  }

  readonly #refuse: EndStream = (reason) => {
    this.#log.warn({ fleet: this.#fleet, address: this.#call.getPeer() }, `An ADS stream is ended, because ${reason}`);
    this.#call.emit('error', { code: status.RESOURCE_EXHAUSTED, details: `This stream is ended, because ${reason}.` });
    this.#end();
  };

  #end(): void {
    this.hasEnded = true;
    this.onEnd?.();
  }
}
