// The fields of a policy that choose, change or answer requests, and that change responses, as the model's parts.
import type { Condition, ErrorPages, Forward, Replacement, Reply, ResponseRewrites } from '../model/route.ts';
import { literalOf, type Text, type Variable } from '../model/text.ts';
import type { PolicyField } from '../objects/route-policy/schema.ts';
import { ValueError } from '../references/value-error.ts';
import { type BodyWish, MAX_BUFFERED_BYTES } from '../route-parts/body.ts';
import { regexConditions } from '../route-parts/conditions.ts';
import { reply } from '../route-parts/replies.ts';
import { fromField, fromItems, type PolicyReading, standInBackend } from './reading.ts';
import { parseTemplate } from './templates.ts';
import { bytesOfSize, headerEditsIn, runnableRegex } from './values.ts';

function subjectIn(written: string): Variable {
  const [subject, ...more] = parseTemplate(written, { use: 'header' });
  if (typeof subject === 'object' && more.length === 0 && subject.fact !== 'authHeader') return subject;
  throw new ValueError('is not one variable of the request', 'Write it like %{cookie.beta}.');
}

function conditionsOf(given: PolicyField<'conditions'>[number]): Condition[] {
  const { equals, ignoresCase: ignoreCase, negate } = given;
  const subject = fromField(given, 'value', subjectIn);
  const regex = fromField(given, 'matches', (text) =>
    runnableRegex(text, { ignoreCase, forPath: subject.fact === 'path' }),
  );
  if (regex && equals !== undefined) throw new ValueError('has both equals and matches', 'Remove one.');
  const hasLookAround = Boolean(regex?.constraints.length);
  const isPair = (subject.fact === 'cookie' || subject.fact === 'queryParameter') && !subject.anyCase;
  if (isPair ? negate || hasLookAround : negate && hasLookAround) {
    throw new ValueError('is a negation that Envoy cannot test', 'Put a rule for the opposite before this one.');
  }
  if (regex && !negate) return regexConditions(subject, regex);
  const plain = equals === undefined ? ({ present: true } as const) : { equals: equals.toWellFormed() };
  return [{ subject, test: regex ? { matches: regex.pattern } : plain, ...(negate && { negate }) }];
}

function requestBody({ maxSize = '0', buffering = 'Never' }: PolicyField<'requestBody'>): BodyWish {
  const limit = bytesOfSize(maxSize);
  if (buffering === 'Always' && (limit === 0 || limit > MAX_BUFFERED_BYTES)) {
    throw new ValueError('has every body held in memory, which needs a limit', 'Give it a maxSize of at most 16Mi.');
  }
  return { limit, holdsAll: buffering === 'Always', addsLength: buffering !== 'Never' };
}

function newPath(written: string): Text {
  const path = parseTemplate(written, { use: 'uri', hasGroups: true });
  if (typeof path[0] === 'object' || path[0]?.startsWith('/')) return path;
  throw new ValueError('is not an absolute path', 'Begin it with a slash.');
}

function rewrite(given: PolicyField<'rewrite'>): Pick<Forward, 'rewrite' | 'authority'> {
  const path: Text | undefined =
    fromField(given, 'path', newPath) ?? (given.dropsQuery ? [{ fact: 'path' }] : undefined);
  const hasQuery = path?.some((part) => typeof part === 'string' && part.includes('?'));
  if (hasQuery && !given.dropsQuery)
    throw new ValueError('has a query in its path', 'Set dropsQuery, and add %{query} where it is wanted.');
  const authority = fromField(given, 'host', (text) => parseTemplate(text, { use: 'uri', hasGroups: true }));
  return { rewrite: path && { path, ...(given.dropsQuery && { dropQuery: true }) }, authority };
}

function respond(given: PolicyField<'respond'>, { namespace, name }: PolicyReading): Reply {
  return reply(given.status, `the RoutePolicy ${namespace}/${name} answers`, {
    location: fromField(given, 'location', (text) => parseTemplate(text, { use: 'header', hasGroups: true })),
    body: fromField(given, 'body', (text) => parseTemplate(text, { use: 'body', hasGroups: true })),
  });
}

function plainText(written: string): string {
  const literal = literalOf(parseTemplate(written, { use: 'header' }));
  if (literal === undefined) throw new ValueError('cannot hold variables', 'Write the text itself.');
  return literal;
}

function responseRewrites(given: PolicyField<'responseRewrites'>): ResponseRewrites {
  const plainly = (pair: Replacement): Replacement => ({
    from: fromField(pair, 'from', plainText),
    to: fromField(pair, 'to', plainText),
  });
  return {
    location: fromField(given, 'location', (pair) => ({
      from: fromField(pair, 'from', plainText),
      to: fromField(pair, 'to', (text) => parseTemplate(text, { use: 'header' })),
    })),
    cookieDomain: fromField(given, 'cookieDomain', plainly),
    cookiePath: fromField(given, 'cookiePath', plainly),
  };
}

function errorPages(given: PolicyField<'errorPages'>, reading: PolicyReading): ErrorPages {
  return {
    statuses: [...new Set(given.statuses)],
    onlyOwnErrors: given.onlyOwnErrors ?? false,
    backend: fromField(given, 'backendRef', (named) => standInBackend(reading, named)),
    headers: fromField(given, 'requestHeaders', headerEditsIn) ?? [],
  };
}

function cors(given: PolicyField<'cors'>): PolicyField<'cors'> {
  return {
    onEveryResponse: given.onEveryResponse,
    methodsHeader: fromField(given, 'methodsHeader', plainText),
    headersHeader: fromField(given, 'headersHeader', plainText),
    exposedHeader: fromField(given, 'exposedHeader', plainText),
  };
}

export const MESSAGE_BUILDERS = {
  conditions: (list: PolicyField<'conditions'>) => fromItems(list, conditionsOf).flat(),
  wildcardDepth: (depth: PolicyField<'wildcardDepth'>) => depth,
  requestBody,
  rewrite,
  requestHeaders: (list: PolicyField<'requestHeaders'>) => headerEditsIn(list, { hasGroups: true }),
  respond,
  redirectsDropFinalSlash: (drops: boolean) => drops,
  cors,
  responseHeaders: (list: PolicyField<'responseHeaders'>) =>
    headerEditsIn(list, { hasGroups: true, hasResponse: true }),
  strictTransportSecurity: plainText,
  responseRewrites,
  /** In KiB. */
  responseRate: (size: string) => Math.min(Math.max(1, Math.floor(bytesOfSize(size) / 1024)), 2 ** 31),
  errorPages,
  observability: (given: PolicyField<'observability'>) => ({ ...given, spanName: given.spanName?.toWellFormed() }),
};
