// What takes the place of an error: a snippet's `error_page`, or else `custom-http-errors`.
import type { Fallback, Route } from '../../model/route.ts';
import type { ReplyOutcome } from './explanation.ts';
import { nameOfBackend } from './summaries.ts';

export function fallbackFor({ fallbacks }: Route, status: number): Fallback['to'] | undefined {
  return fallbacks?.find(({ on }) => on === status)?.to;
}

export function withErrorPage(reply: ReplyOutcome, { errorPages }: Route): ReplyOutcome {
  if (!errorPages?.statuses.includes(reply.status)) return reply;
  if (errorPages.backend) return { ...reply, errorPage: nameOfBackend(errorPages.backend) };
  if ([401, 403, 404].includes(reply.status)) return reply;
  return { ...reply, status: 404, cause: `${reply.cause}, and that ${reply.status} has no error page to replace it` };
}

/** The statuses of a backend's own answers that the client never sees. */
export function interceptedBy({ fallbacks = [], errorPages }: Route): number[] | undefined {
  const statuses = new Set([
    ...fallbacks.filter(({ onlyOwnErrors }) => !onlyOwnErrors).map(({ on }) => on),
    ...(errorPages?.onlyOwnErrors === false ? errorPages.statuses : []),
  ]);
  return statuses.size > 0 ? [...statuses].sort((left, right) => left - right) : undefined;
}
