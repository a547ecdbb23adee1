// Resources that a test writes by hand, and the far end of one stream.

import type { TestContext } from 'node:test';
import { Graph } from '../../../src/incremental/graph.ts';
import type { Input } from '../../../src/incremental/input.ts';
import { MAIN_FLEET } from '../../../src/model/fleet.ts';
import { Catalog } from '../../../src/xds/catalog.ts';
import { FleetViews } from '../../../src/xds/fleets.ts';
import type { Resources } from '../../../src/xds/resource.ts';
import { encodeResource, RESOURCE_KINDS, type Resource, type ResourceKind } from '../../../src/xds/resource.ts';
import { Session } from '../../../src/xds/session.ts';
import { DEFAULT_TIMING } from '../../../src/xds/timing.ts';
import type { IsWaiting } from '../../../src/xds/waiting.ts';
import type { Request, Response } from '../../../src/xds/wire.ts';

export const TIMING = DEFAULT_TIMING;

export class World {
  readonly graph = new Graph();
  readonly resources = Object.fromEntries(RESOURCE_KINDS.map((kind) => [kind, this.graph.input(kind)])) as Record<
    ResourceKind,
    Input<Resource>
  >;

  readonly fleets = this.graph.input<true>('fleets');
  /** The main fleet gets them all. */
  readonly placed: Resources = RESOURCE_KINDS.map((kind) =>
    this.graph.derive(`placed ${kind}`, this.resources[kind], (resource, _, name) => [
      { fleets: [MAIN_FLEET], kind, name, resource },
    ]),
  );

  constructor() {
    this.fleets.set(MAIN_FLEET, true);
  }

  /** The version is `version` itself, which keeps expectations readable. */
  put(kind: ResourceKind, name: string, version = '1', more: Partial<Resource> = {}): this {
    const hasServerNames = (kind === 'listeners' && name.startsWith('https')) || undefined;
    const message = { endpoints: { cluster_name: name }, tokenBuckets: {} }[kind] ?? { name };
    this.resources[kind].set(name, { ...encodeResource(kind, { message, version, hasServerNames }), ...more });
    return this;
  }

  backend(name: string, version = '1'): this {
    return this.put('clusters', name, version).put('endpoints', name);
  }

  host(name: string, cluster: string, version = cluster): this {
    return this.put('scopes', name, version, { clusters: [cluster] });
  }

  drop(kind: ResourceKind, name: string): this {
    this.resources[kind].set(name, undefined);
    if (kind === 'clusters') this.resources.endpoints.set(name, undefined);
    return this;
  }

  settle(): this {
    this.graph.settle();
    return this;
  }
}

export function summary({ kind, resources, removed }: Response): string {
  const items = [...resources.map(([name, { version }]) => `${name}@${version}`), ...removed.map((name) => `-${name}`)];
  return [kind, ...items].join(' ');
}

export class Stream {
  readonly session: Session;
  readonly unanswered: Response[] = [];
  readonly culprits: string[] = [];
  isFull = false;
  isWaiting: IsWaiting | undefined;
  #unseen: Response[] = [];

  constructor(world: World) {
    const isWaiting = () => this.isWaiting;
    const peer = {
      get isWaiting() {
        return isWaiting();
      },
      write: (response: Response) => {
        this.unanswered.push(response);
        this.#unseen.push(response);
        return !this.isFull;
      },
      onAck: () => {},
      onFailed: (error) => {
        throw error;
      },
      onNack: (_kind, _delivery, _reason, culprit) => void (culprit && this.culprits.push(culprit)),
    };
    const views = new FleetViews(world.placed);
    views.update();
    this.session = new Session(new Catalog(views.of(MAIN_FLEET)), peer, TIMING);
    world.graph.onSettled(() => {
      for (const change of views.update().get(MAIN_FLEET) ?? []) this.session.change({ ...change, at: 0 });
      this.session.flush();
    });
  }

  /** A stream whose proxy has asked for everything, as Envoy does, and accepted it. */
  static synced(world: World): Stream {
    const stream = new Stream(world.settle());
    stream.ask('clusters');
    for (const kind of ['endpoints', 'secrets', 'extensions'] as const) {
      stream.ask(kind, { subscribe: [...world.resources[kind].entries()].map(([name]) => name) });
    }
    stream.ask('listeners');
    stream.ask('scopes');
    stream.acceptAll();
    stream.news();
    return stream;
  }

  close(): void {
    this.session.close();
  }

  ask(kind: ResourceKind, fields: Partial<Request> = {}): void {
    this.session.receive({ kind, subscribe: [], unsubscribe: [], versions: {}, nonce: '', ...fields });
  }

  /** Answers the oldest open response of that kind. */
  answer(kind: ResourceKind, error?: string): void {
    const at = this.unanswered.findIndex((response) => response.kind === kind);
    if (at < 0) throw new Error(`No response of ${kind} awaits an answer`);
    this.ask(kind, { nonce: this.unanswered.splice(at, 1)[0].nonce, error });
  }

  acceptAll(): void {
    while (this.unanswered[0]) this.answer(this.unanswered[0].kind);
  }

  /** What has been sent since the last call. */
  news(): string[] {
    return this.#unseen.splice(0).map(summary);
  }
}

/** Stops the clock, and returns a function that moves it on. Node 20's mock cannot clear an interval from within. */
export function mockClock(t: TestContext): (ms: number) => void {
  let now = 0;
  const timers = new Set<{ run(): void; due: number; every?: number }>();
  const set = (repeats: boolean) => (run: () => void, ms: number) => {
    const timer = { run, due: now + ms, every: repeats ? ms : undefined, unref: () => timer };
    timers.add(timer);
    return timer;
  };
  const clear = (timer) => timers.delete(timer);
  const real = { setTimeout, setInterval, clearTimeout, clearInterval };
  Object.assign(globalThis, {
    setTimeout: set(false),
    setInterval: set(true),
    clearTimeout: clear,
    clearInterval: clear,
  });
  performance.now = () => now;
  t.after(() => {
    Object.assign(globalThis, real);
    Reflect.deleteProperty(performance, 'now');
  });
  return (ms) => {
    for (const end = now + ms; now < end; ) {
      now += 1000;
      for (const timer of [...timers].filter(({ due }) => due <= now)) {
        if (timer.every) timer.due += timer.every;
        else timers.delete(timer);
        timer.run();
      }
    }
  };
}
