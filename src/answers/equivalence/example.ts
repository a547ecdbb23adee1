// A request that falls into a case. It is guessed from the case's verdicts, and then followed through both models.

import { sharedClientSourceOf } from '../../model/client-source.ts';
import { MAIN_FLEET } from '../../model/fleet.ts';
import type { Route, Test } from '../../model/route.ts';
import type { Variable } from '../../model/text.ts';
import { equal } from '../../support/equal.ts';
import { UserError } from '../../support/errors.ts';
import { withoutLongTokens } from '../../support/tokens.ts';
import { normalisePath } from '../../support/url-paths.ts';
import { samplesOf } from '../compare/sample-text.ts';
import { mayShowValue } from '../explain/describe-conditions.ts';
import { tolerating } from '../explain/explain.ts';
import { findEntrance, hostsFor, takes } from '../explain/matching.ts';
import { hostIn, parseQuestion, type WrittenRequest } from '../explain/question.ts';
import { passesTest, TracedRequest } from '../explain/traced-request.ts';
import type { Aim } from './aims.ts';
import { type Both, type DifferingCase, onBoth, type ServingHost } from './cases.ts';
import { handshakeFor } from './handshakes.ts';
import type { NameClass } from './names.ts';
import type { TestVerdict } from './tests.ts';

/** As `portico explain` takes it. */
export interface ExampleRequest extends Omit<WrittenRequest, 'gateway'> {
  /** A value that a route tests for may be a secret, and `WITHHELD` stands in its place. */
  withholds?: true;
}

export const WITHHELD = 'VALUE';

const METHODS = ['GET', 'POST', 'PUT', 'DELETE', 'HEAD', 'PATCH', 'OPTIONS'];
const ANY_VALUES = ['x', 'y', '0'];
const MAX_TRIED_PATHS = 20;
const MAX_TRIED_SERVER_NAMES = 5;

interface Demand {
  subject: Variable;
  tests: { test: Test; holds: boolean }[];
}

function demandsOf(verdicts: readonly TestVerdict[]): Demand[] {
  const byTopic = new Map<string, Demand>();
  for (const {
    test: { topic, condition },
    holds,
  } of verdicts) {
    if (!('subject' in condition)) continue;
    const demand = byTopic.get(topic) ?? { subject: condition.subject, tests: [] };
    demand.tests.push({ test: condition.test, holds });
    byTopic.set(topic, demand);
  }
  return [...byTopic.values()];
}

function valuesNamedBy({ tests }: Demand): string[] {
  return tests.flatMap(({ test, holds }) => {
    if (!holds || 'present' in test) return [];
    if ('equals' in test) return [test.equals];
    const samples = [...new Set(samplesOf(test.matches.source))];
    return [...samples, ...samples.flatMap((sample) => [`${sample}x`, `${sample}/x`, sample.toUpperCase()])];
  });
}

function suits({ tests }: Demand, value: string): boolean {
  return tests.every(({ test, holds }) => passesTest(test, value) === holds);
}

/** The values that meet the demands on a fact, the usual ones first. */
function valuesOf(demands: readonly Demand[], fact: Variable['fact'], usual: readonly string[]): string[] {
  const demand = demands.find(({ subject }) => subject.fact === fact);
  return demand ? [...usual, ...valuesNamedBy(demand)].filter((value) => suits(demand, value)) : [...usual];
}

function pathsFor({ paths: { path, isExact } }: DifferingCase, demands: readonly Demand[]): string[] {
  if (isExact) return [path];
  const usual = ['', 'x', '/x', '0', '-'].map((rest) => path + rest);
  const named = demands.filter(({ subject }) => subject.fact === 'path').flatMap(valuesNamedBy);
  // What a pattern asks for may have to come under the prefix.
  const joined = named.flatMap((sample) => [path + sample.slice(path.length), path + sample.replace(/^\//, '')]);
  const guessed = valuesOf(demands, 'path', [...usual, ...named, ...joined]).filter((one) => one.startsWith(path));
  const uris = demands.filter(({ subject }) => ['rawUri', 'uri'].includes(subject.fact)).flatMap(valuesNamedBy);
  return [...new Set([...uris.filter((uri) => uri.startsWith(path)), ...guessed])].slice(0, MAX_TRIED_PATHS);
}

/** The headers, cookies or query parameters that have to be sent. */
function pairsOf(demands: readonly Demand[], fact: Variable['fact'], separator: string, withholds: boolean): string[] {
  return demands.flatMap((demand) => {
    const { subject, tests } = demand;
    if (subject.fact !== fact || !('name' in subject)) return [];
    const mayBeLeftOut = fact === 'header' ? suits(demand, '') : tests.every(({ holds }) => !holds);
    if (mayBeLeftOut) return [];
    const madeUp = ANY_VALUES.find((value) => suits(demand, value));
    const value = madeUp ?? valuesNamedBy(demand).find((one) => suits(demand, one)) ?? '';
    const isShown = !withholds || madeUp !== undefined || mayShowValue(subject, value);
    return [subject.name + separator + (isShown ? value : WITHHELD)];
  });
}

interface Target extends Aim {
  serverName: string;
  authority: string;
  path: string;
}

function requestFor(found: DifferingCase, demands: Demand[], target: Target, withholds: boolean): ExampleRequest {
  const { overTls, scheme } = found.arrival;
  const { serverName, authority, path, bodyBytes } = target;
  const cookies = pairsOf(demands, 'cookie', '=', withholds);
  const [wholeQuery] = valuesOf(demands, 'query', ['']);
  const shownQuery = wholeQuery && withholds ? WITHHELD : wholeQuery;
  const query = pairsOf(demands, 'queryParameter', '=', withholds).join('&') || shownQuery;
  const headers = [
    ...(serverName === authority ? [] : [`host: ${authority}`]),
    ...(overTls === (scheme === 'https') ? [] : [`x-forwarded-proto: ${scheme}`]),
    ...pairsOf(demands, 'header', ': ', withholds),
    ...(cookies.length > 0 ? [`cookie: ${cookies.join('; ')}`] : []),
    ...(bodyBytes ? [`content-length: ${bodyBytes}`] : []),
  ];
  const [method = 'GET'] = valuesOf(demands, 'method', bodyBytes ? ['POST', ...METHODS] : METHODS);
  const isCertified = found.verdicts.some(({ test, holds }) => holds && 'connection' in test.condition);
  const [subject] = valuesOf(demands, 'clientSubject', isCertified ? ['CN=client'] : ['']);
  const clientAddress = target.clientAddress ?? valuesOf(demands, 'clientAddress', [''])[0];
  const uri = (withholds ? withoutLongTokens(path) : path) + (query ? `?${query}` : '');
  return {
    url: `${overTls ? 'https' : 'http'}://${serverName}${uri}`,
    ...(method !== 'GET' && { method }),
    ...(headers.length > 0 && { headers }),
    ...(clientAddress && { clientAddress }),
    ...(subject && { clientCertificate: subject }),
  };
}

/** The route that `portico explain` finds, if the draw goes as in the case. */
function follow(
  { model }: ServingHost,
  request: ExampleRequest,
  verdicts: readonly TestVerdict[],
): { route: Route; traced: TracedRequest } | undefined {
  const question = parseQuestion(request);
  const entrance = findEntrance(model, question.overTls);
  const normalised = normalisePath(question.rawUri.replace(/\?.*/, ''));
  const handshake = question.overTls ? handshakeFor(model, question.serverName) : undefined;
  const termination = handshake?.kind === 'terminate' && !handshake.stream ? handshake : undefined;
  if (!entrance || 'fault' in normalised || (question.overTls && !termination)) return undefined;
  const [host] = hostsFor(model, entrance, hostIn(question.authority));
  const arrived = new TracedRequest(question, normalised.path, tolerating(entrance, host), termination);
  const traced = arrived.withClientFrom(sharedClientSourceOf(host.routes));
  const missed = verdicts.flatMap(({ test: { condition }, holds }) =>
    'chance' in condition && !holds ? condition.chance : [],
  );
  const isDrawn = ({ when }: Route): boolean =>
    when.every((one) => !('chance' in one) || one.chance > Math.max(0, ...missed));
  const route = host.routes.find((one) => isDrawn(one) && takes(one, traced));
  return route && { route, traced };
}

function shows(found: DifferingCase, sides: Both<ServingHost>, { urlOf }: Aim, request: ExampleRequest): boolean {
  try {
    const [old, next] = onBoth(sides, (side) => follow(side, request, found.verdicts));
    if (old?.route !== found.routes[0] || next?.route !== found.routes[1]) return false;
    return !urlOf || urlOf(old.route, old.traced) !== urlOf(next.route, next.traced);
  } catch (error) {
    // A sample of a pattern need not be a host, a method or an address.
    if (error instanceof UserError) return false;
    throw error;
  }
}

/** A connection may have been made for another name than the request's. */
function otherServerNames({ arrival, verdicts }: DifferingCase, sides: Both<ServingHost>): string[] {
  const isAboutHandshake = ({ test: { condition } }: TestVerdict): boolean =>
    'subject' in condition ? ['clientCa', 'serverName'].includes(condition.subject.fact) : !('chance' in condition);
  if (!arrival.overTls || !verdicts.some(isAboutHandshake)) return [];
  const all = sides.flatMap(({ model }) => [...model.serverNames.values()]);
  const names = all.filter(({ fleet, name }) => fleet === MAIN_FLEET && /^[a-z\d]/.test(name)).map(({ name }) => name);
  return ['other.invalid', ...new Set(names)].slice(0, MAX_TRIED_SERVER_NAMES);
}

export function exampleOf(
  found: DifferingCase,
  sides: Both<ServingHost>,
  names: NameClass,
  aim: Aim,
): ExampleRequest | undefined {
  const demands = demandsOf(found.verdicts);
  const [authority] = valuesOf(demands, 'authority', valuesOf(demands, 'host', [names.sample]));
  if (authority === undefined) return undefined;
  const serverNames = [authority, ...otherServerNames(found, sides)];
  // Two ways to make a URL often agree on all but a final slash or a query.
  const endings = aim.urlOf ? ['', '/', '?x'] : [''];
  const paths = pathsFor(found, demands);
  const target = endings
    .flatMap((ending) => paths.map((path) => path + ending))
    .flatMap((path) => serverNames.map((serverName) => ({ ...aim, serverName, authority, path })))
    .find((one) => shows(found, sides, aim, requestFor(found, demands, one, false)));
  if (!target) return undefined;
  const shown = requestFor(found, demands, target, true);
  return equal(shown, requestFor(found, demands, target, false)) ? shown : { ...shown, withholds: true };
}
