// An Ingress that is refused for its size must not cost a route for each of its paths. Yet none of them may fall to a
// broader route, and other Ingresses on the host must keep theirs. So its paths are cut short, to prefixes that many share.

/** What the prefixes may come to: their characters, and as many again as `PREFIX_OVERHEAD` for each. */
const MAX_TOTAL_LENGTH = 150_000;
const PREFIX_OVERHEAD = 50;
/** How many characters a prefix keeps after it has parted from all the other paths. The first that fits is taken. */
const TAIL_LENGTHS = [200, 32, 16, 8, 4, 2, 1];

function sharedLength(left: string, right = ''): number {
  let length = 0;
  while (length < left.length && left[length] === right[length]) length++;
  return length;
}

/** For each path, the length of its longest beginning that is also the beginning of one of the others. */
function sharedLengths(paths: readonly string[], others: readonly string[]): Map<string, number> {
  const sorted = others.toSorted();
  const lengths = new Map<string, number>();
  let next = 0;
  for (const path of paths.toSorted()) {
    while (next < sorted.length && (sorted[next] as string) < path) next++;
    lengths.set(path, Math.max(sharedLength(path, sorted[next - 1]), sharedLength(path, sorted[next])));
  }
  return lengths;
}

/** Never between the two halves of a character. */
function cut(path: string, length: number): string {
  return path.slice(0, (path.codePointAt(length - 1) ?? 0) > 0xffff ? length + 1 : length);
}

/** A function that cuts each of `paths` as little as the limit allows, and never to a beginning of one of `others`. */
export function prefixCutter(paths: readonly string[], others: readonly string[]): (path: string) => string {
  const shared = sharedLengths(paths, others);
  const cutTo = (tail: number, path: string): string => cut(path, (shared.get(path) ?? 0) + tail);
  const fits = (tail: number): boolean => {
    const prefixes = new Set<string>();
    let total = 0;
    for (const path of shared.keys()) {
      const prefix = cutTo(tail, path);
      if (!prefixes.has(prefix)) total += prefix.length + PREFIX_OVERHEAD;
      if (total > MAX_TOTAL_LENGTH) return false;
      prefixes.add(prefix);
    }
    return true;
  };
  const tail = TAIL_LENGTHS.find(fits) ?? 1;
  return (path) => cutTo(tail, path);
}
