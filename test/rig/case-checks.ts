import { get } from './api.ts';
import { BARRIER, eventBarrier, logBarrier } from './barrier.ts';
import type { Expectations, IngressStep, TrafficStep } from './case-spec.ts';
import type { CaseWorld } from './case-world.ts';
import { send } from './client.ts';
import { sendDatagram } from './datagram.ts';
import { seenIn } from './echo.ts';
import { eventsOf } from './events.ts';
import { assertResponses, type Observed } from './expect.ts';
import type { Program } from './process.ts';
import { until } from './wait.ts';

const STEP_MS = 20_000;
const EVENT_MS = 15_000;
// By default Envoy flushes its access log every 10 s.
const LOG_MS = 12_000;
const LOG_ATTEMPT_MS = 2000;

/** The steps of a case that judge the subject. */
export class CaseChecks {
  readonly #world: CaseWorld;
  readonly #subject: Program;
  readonly #cookies = new Map<string, string>();
  readonly #logAtStart: number;

  constructor(world: CaseWorld, subject: Program) {
    this.#world = world;
    this.#subject = subject;
    this.#logAtStart = this.#logLines().length;
  }

  async traffic(step: TrafficStep): Promise<void> {
    const { times = 1, expect = {} } = step;
    const logAtStep = expect.log ? this.#logLines().length : 0;
    await until(expect.log ? LOG_MS : STEP_MS, async () => {
      const logAtAttempt = expect.noLog ? this.#logLines().length : 0;
      this.#world.forgetRequests();
      const responses: Observed[] = [];
      while (responses.length < times) responses.push(await this.#observe(step, responses.length));
      assertResponses(responses, expect, this.#world);
      if (expect.log) await this.#awaitLine(expect.log, logAtStep, LOG_ATTEMPT_MS);
      if (expect.noLog) await this.#assertNoLine(expect.noLog, logAtAttempt);
    });
  }

  /** Judges all that has been logged since the case began. */
  async wholeLog({ log, noLog }: Expectations): Promise<void> {
    if (log) await this.#awaitLine(log, this.#logAtStart, LOG_MS);
    if (noLog) await this.#assertNoLine(noLog, this.#logAtStart);
  }

  async ingress({ ingress, expect: { address, event, noEvent } }: IngressStep): Promise<void> {
    const object = this.#world.find(`Ingress/${ingress}`);
    const messages = (): Promise<string[]> => eventsOf(String(object.metadata.namespace), String(object.metadata.name));
    await until(EVENT_MS, async () => {
      const { status } = await get<{ status: { loadBalancer?: { ingress?: unknown[] } } }>(object);
      if (address !== undefined && Boolean(status.loadBalancer?.ingress?.length) !== address) {
        throw new Error(`it has ${address ? 'no' : 'an'} address`);
      }
      if (!event) return;
      const found = await messages();
      if (!found.some((message) => event.test(message))) {
        throw new Error(`no event matches ${event}; it has ${JSON.stringify(found)}`);
      }
    });
    if (!noEvent) return;
    await eventBarrier({ subject: this.#subject, config: this.#world.settings.config });
    const unwanted = (await messages()).find((message) => noEvent.test(message));
    if (unwanted) throw new Error(`an event matches ${noEvent}: ${unwanted}`);
  }

  async #observe(step: TrafficStep, count: number): Promise<Observed> {
    this.#subject.assertRunning();
    try {
      return await this.#exchange(step, count);
    } catch (error) {
      if ([step.expect?.status].flat().includes('none')) return { status: 'none' };
      throw error;
    }
  }

  async #exchange(step: TrafficStep, count: number): Promise<Observed> {
    if ('datagram' in step) {
      const body = await sendDatagram(step.datagram);
      return { status: 'answered', body, seen: seenIn(body) };
    }
    const { request } = step;
    const cookie = request.cookies === 'keep' ? [...this.#cookies.values()].join('; ') : '';
    const headers = cookie ? { cookie, ...request.headers } : request.headers;
    const response = await send({ ...request, url: request.url.replaceAll('$COUNT', String(count)), headers });
    for (const line of response.headers['set-cookie'] ?? []) {
      this.#cookies.set(line.replace(/=.*/, ''), line.replace(/;.*/, ''));
    }
    return response;
  }

  /** The complete lines of the access log, from that one on, without the rig's own requests. */
  #logLines(from = 0): string[] {
    const lines = this.#subject.stdout().split('\n').slice(0, -1);
    return lines.filter((line) => !line.includes(`${BARRIER}-`)).slice(from);
  }

  async #awaitLine(pattern: RegExp, from: number, ms: number): Promise<void> {
    await until(ms, () => {
      const lines = this.#logLines(from);
      if (lines.some((line) => pattern.test(line))) return;
      throw new Error(`no new line of the access log matches ${pattern}; the last is ${lines.at(-1) ?? 'none'}`);
    });
  }

  async #assertNoLine(pattern: RegExp, from: number): Promise<void> {
    await logBarrier({ subject: this.#subject, config: this.#world.settings.config });
    const unwanted = this.#logLines(from).find((line) => pattern.test(line));
    if (unwanted) throw new Error(`a line of the access log matches ${pattern}: ${unwanted}`);
  }
}
