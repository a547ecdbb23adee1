// After a snippet's `rewrite ... last`, nginx chooses a location again. Envoy cannot, so it is worked out beforehand.
import { matchesPath } from '../../model/match.ts';
import type { Condition, PathMatch } from '../../model/route.ts';
import { literalOf, type Text } from '../../model/text.ts';
import { mayMatchPath, search } from '../../regex/match.ts';
import { literalPrefix } from '../../regex/prefix.ts';
import type { Allowance } from '../limits/allowance.ts';
import type { PathEntry } from '../routes/route-context.ts';

function takesPath({ match, when }: PathEntry, path: string, allowance: Allowance): boolean {
  const holds = (condition: Condition): boolean =>
    'subject' in condition &&
    'matches' in condition.test &&
    (search(condition.test.matches, path) === undefined) === Boolean(condition.negate);
  if (match.kind !== 'pattern') return matchesPath(match, path);
  if (!mayMatchPath(match.pattern, path)) return false;
  return allowance.payAndSearch([match, when], path, () => matchesPath(match, path) && when.every(holds));
}

/** Whether the match takes the paths that begin with `start`. */
function takesPathsFrom(match: PathMatch, start: string): 'all' | 'some' | 'none' {
  if (match.kind === 'pattern') {
    if (!match.pattern.source.startsWith('^')) return 'some';
    const [wanted, known] = [literalPrefix(match.pattern.source.slice(1)).toLowerCase(), start.toLowerCase()];
    return wanted.startsWith(known) || known.startsWith(wanted) ? 'some' : 'none';
  }
  if (match.kind !== 'exact' && start.startsWith(match.kind === 'segments' ? `${match.path}/` : match.path)) {
    return 'all';
  }
  return match.path.startsWith(start) ? 'some' : 'none';
}

function servesAlike(left: PathEntry, right: PathEntry): boolean {
  const [one, other] = [left.rule?.backend, right.rule?.backend];
  const isSameBackend = one !== undefined && one.service === other?.service && one.port === other.port;
  return left === right || (isSameBackend && left.ingress === right.ingress && !left.addsSlash && !right.addsSlash);
}

/** The entry that serves a rewritten path, or nothing if that depends on the request. */
export function entryAfterRewrite(
  entries: readonly PathEntry[],
  path: Text,
  allowance: Allowance,
): PathEntry | undefined {
  allowance.spend(entries.length);
  const whole = literalOf(path);
  if (whole !== undefined) return entries.find((entry) => takesPath(entry, whole, allowance));
  const start = typeof path[0] === 'string' ? path[0] : '/';
  const last = entries.findIndex(({ match }) => takesPathsFrom(match, start) === 'all');
  const chosen = entries[last];
  const others = entries.slice(0, last).filter(({ match }) => takesPathsFrom(match, start) === 'some');
  return chosen && others.every((entry) => servesAlike(entry, chosen)) ? chosen : undefined;
}
