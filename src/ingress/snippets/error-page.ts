import type { Fallback } from '../../model/route.ts';
import type { Text } from '../../model/text.ts';
import { ValueError } from '../../references/value-error.ts';
import { escapedInQuery } from '../../route-parts/url-text.ts';
import { headerValue, integer, onOff } from '../options/parsers.ts';
import { resolve, splitTemplate, type VariableScope, withoutCaptures } from '../variables/template.ts';
import { isAbsoluteUrl } from '../variables/url-text.ts';
import { REDIRECT_STATUSES } from './statuses.ts';

/** What `error_page` and `proxy_intercept_errors` ask for. A block with any `error_page` inherits none. */
export interface ErrorPageEffects {
  errorPages?: Omit<Fallback, 'onlyOwnErrors'>[];
  interceptsErrors?: boolean;
}

const MAX_STATUSES = 50;

/** `answer` is what follows `=`: a status, or nothing for the page's own. Without `=` the error keeps its status. */
function destinationOf(target: Text, on: number, answer: string | undefined): Fallback['to'] {
  const status = answer ? integer(200, 599)(answer) : undefined;
  const [first] = target;
  if (typeof first === 'string' && /^[/@]/.test(first)) {
    return { kind: 'restart', target, statusIfSuccessful: answer === undefined ? on : status };
  }
  if (!isAbsoluteUrl(target)) throw new ValueError('leads to no path, name or URL', '');
  return { kind: 'redirect', location: target, status: status && REDIRECT_STATUSES.includes(status) ? status : 302 };
}

function errorPage(effects: ErrorPageEffects, args: string[], scope: VariableScope): void {
  const words = args.slice(0, -1);
  const answer = words.at(-1)?.startsWith('=') ? words.pop()?.slice(1) : undefined;
  if (words.length === 0) throw new ValueError('names no status', '');
  const target = escapedInQuery(withoutCaptures(resolve(splitTemplate(headerValue(args.at(-1) ?? '')), scope)));
  const pages = [...(effects.errorPages ?? [])];
  for (const on of words.map((word) => integer(300, 599)(word))) {
    if (!pages.some((page) => page.on === on)) pages.push({ on, to: destinationOf(target, on, answer) });
  }
  if (pages.length > MAX_STATUSES) throw new ValueError(`has pages for more than ${MAX_STATUSES} statuses`, '');
  effects.errorPages = pages;
}

function intercept(effects: ErrorPageEffects, [word = '']: string[]): void {
  effects.interceptsErrors = onOff(word);
}

export const ERROR_PAGE_DIRECTIVES = {
  error_page: errorPage,
  proxy_intercept_errors: intercept,
  grpc_intercept_errors: intercept,
};

/** `interceptsAnyway` is set under `custom-http-errors`, which turns `proxy_intercept_errors` on too. */
export function fallbacksOf(effects: ErrorPageEffects, interceptsAnyway: boolean): Fallback[] | undefined {
  const onlyOwnErrors = !(effects.interceptsErrors ?? interceptsAnyway);
  return effects.errorPages?.map((page) => ({ ...page, onlyOwnErrors }));
}
