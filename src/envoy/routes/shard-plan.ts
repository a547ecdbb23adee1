// Divides a host's routes by how their paths begin. A request goes to the shard of the longest prefix that it has.
import { keyedBucketsOf } from '../../model/access.ts';
import type { Route } from '../../model/route.ts';
import { weightOfRoute } from '../../model/weight.ts';
import { groupBy } from '../../support/group-by.ts';

/** Envoy tries a shard's routes in turn. This many add about 4% to the cost of a request. */
const ROUTES_PER_SHARD = 24;

/** A route for `/` or a regex is in every shard. All shards together may weigh this many times the host. */
const MAX_GROWTH = 2;

/** Each level of the division is a call, so it ends where paths share this much. */
const MAX_PREFIX_LENGTH = 200;

/** About 500 plain routes. Rendering more without a pause would hold the event loop for too long. */
export const WEIGHT_PER_STEP = 50_000;

/** Paths are encoded, so their characters are below this. */
const ASCII = 128;

export interface Shard {
  prefixes: string[];
  /** All that a path with one of the prefixes could match, in the host's order. */
  routes: Route[];
}

interface Entry {
  route: Route;
  position: number;
  /** What every path that it matches begins with. */
  stem: string;
}

/** The routes under one prefix. The stems of `own` begin with it, and `wider` are the others that may match there. */
interface Branch {
  prefix: string;
  own: Entry[];
  wider: Entry[];
}

function entryOf(route: Route, position: number): Entry {
  return { route, position, stem: route.path.kind === 'pattern' ? '/' : route.path.path };
}

/** For a prefix that is longer than the entry's stem, and begins with it. */
function reaches({ route: { path }, stem }: Entry, prefix: string): boolean {
  if (path.kind === 'exact') return false;
  return path.kind !== 'segments' || prefix[stem.length] === '/';
}

function shardOf(branches: readonly Branch[]): Shard {
  const entries = new Set(branches.flatMap(({ own, wider }) => [...own, ...wider]));
  const inOrder = [...entries].sort((left, right) => left.position - right.position);
  return { prefixes: branches.map(({ prefix }) => prefix), routes: inOrder.map(({ route }) => route) };
}

/** Halves the range of the siblings' last characters, so that a new path seldom moves others to another shard. */
function divideSiblings(siblings: readonly Branch[], width = ASCII): Shard[] {
  const count = siblings.reduce((sum, { own }) => sum + own.length, 0);
  if (count <= ROUTES_PER_SHARD) return [shardOf(siblings)];
  if (siblings.length === 1 || width === 1) return siblings.flatMap(divide);
  const half = width / 2;
  const halves = groupBy(siblings, ({ prefix }) => Math.floor(prefix.charCodeAt(prefix.length - 1) / half));
  return [...halves.values()].flatMap((some) => divideSiblings(some, half));
}

function divide(branch: Branch): Shard[] {
  const { prefix, own, wider } = branch;
  const byNext = groupBy(own, ({ stem }) => stem.slice(0, prefix.length + 1));
  const ending = byNext.get(prefix) ?? [];
  byNext.delete(prefix);
  const wouldCopyTooMany = ending.length + wider.length > ROUTES_PER_SHARD;
  if (wouldCopyTooMany || byNext.size === 0 || prefix.length >= MAX_PREFIX_LENGTH) return [shardOf([branch])];
  const children = [...byNext].map(([longer, under]) => ({
    prefix: longer,
    own: under,
    wider: [...wider, ...ending.filter((entry) => reaches(entry, longer))],
  }));
  // Without routes of its own, the shard of a shorter prefix does as well.
  const rest = ending.length > 0 ? [shardOf([{ prefix, own: ending, wider }])] : [];
  return [...rest, ...divideSiblings(children)];
}

/** Each shard would count for itself, and so let through more than the limit. */
function splitsRateLimit(shards: readonly Shard[]): boolean {
  const keysOf = ({ rateLimit }: Route): string[] => (rateLimit ? keyedBucketsOf(rateLimit).map(({ key }) => key) : []);
  const keys = shards.flatMap(({ routes }) => [...new Set(routes.flatMap(keysOf))]);
  return new Set(keys).size < keys.length;
}

const weightOfAll = (routes: readonly Route[]): number => routes.reduce((sum, route) => sum + weightOfRoute(route), 0);

/** Nothing if the routes do not divide well. */
export function planShards(routes: readonly Route[]): Shard[] | undefined {
  const entries = routes.map(entryOf);
  // The index sees the query too, which such a stem could reach into.
  if (entries.some(({ stem }) => !/^\/[^?#]*$/.test(stem))) return undefined;
  const shards = divide({ prefix: '/', own: entries, wider: [] });
  const weights = shards.map((shard) => weightOfAll(shard.routes));
  const hasGrown = weights.reduce((sum, weight) => sum + weight) > MAX_GROWTH * weightOfAll(routes);
  const isUneven = shards.length === 1 || weights.some((weight) => weight > WEIGHT_PER_STEP);
  return hasGrown || isUneven || splitsRateLimit(shards) ? undefined : shards;
}
