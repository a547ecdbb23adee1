import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../src/support/errors.ts';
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
/** How often a step that has come to hold is asked again, and the pause before each time. */
const REPEATS = 2;
const REPEAT_PAUSE_MS = 40;
/** How long after the response a mirror's copy of the request may still arrive. */
const LATE_COPY_MS = 2000;

type Cookies = Map<string, string>;

/** The steps of a case that judge the subject. */
export class CaseChecks {
  readonly #world: CaseWorld;
  readonly #subject: Program;
  #cookies: Cookies = new Map();
  readonly #logAtStart: number;

  constructor(world: CaseWorld, subject: Program) {
    this.#world = world;
    this.#subject = subject;
    this.#logAtStart = this.#logLines().length;
  }

  /** Waits until the step holds, and then requires that it goes on holding. */
  async traffic(step: TrafficStep): Promise<void> {
    const cookies = await this.#converge(step);
    if (step.once) return;
    await this.#confirm(step, cookies).catch((error) => {
      throw new Error(`it held, but not when it was asked again: ${messageOf(error)}`);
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

  /** Repeats the step until it holds. Returns the cookies with which the successful attempt began. */
  #converge(step: TrafficStep): Promise<Cookies> {
    const { expect = {} } = step;
    const logAtStep = expect.log ? this.#logLines().length : 0;
    return until(expect.log ? LOG_MS : STEP_MS, async () => {
      const logAtAttempt = expect.noLog ? this.#logLines().length : 0;
      const cookies = new Map(this.#cookies);
      assertResponses(await this.#ask(step), expect, this.#world);
      if (expect.log) await this.#awaitLine(expect.log, logAtStep, LOG_ATTEMPT_MS);
      if (expect.noLog) await this.#assertNoLine(expect.noLog, logAtAttempt);
      return cookies;
    });
  }

  /** Sends the step's requests again. No response gets a second chance. */
  async #confirm(step: TrafficStep, cookies: Cookies): Promise<void> {
    const { share, statusShare, ...eachTime } = step.expect ?? {};
    const all: Observed[] = [];
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      await sleep(REPEAT_PAUSE_MS);
      this.#cookies = new Map(cookies);
      const responses = await this.#ask(step);
      await until(eachTime.asked ? LATE_COPY_MS : 0, () => assertResponses(responses, eachTime, this.#world));
      all.push(...responses);
    }
    // Shares are judged over all repeats together, where chance moves them least.
    assertResponses(all, { share, statusShare }, this.#world);
  }

  async #ask(step: TrafficStep): Promise<Observed[]> {
    this.#world.forgetRequests();
    const responses: Observed[] = [];
    while (responses.length < (step.times ?? 1)) responses.push(await this.#observe(step, responses.length));
    return responses;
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
