// Which rows of routes fit a search.

import { couldTake, nearPorts } from '../answers/explain/entrance.ts';
import { type Entrance, findEntrance, hostsFor, isAbout } from '../answers/explain/matching.ts';
import type { Routing } from '../answers/explain/routing.ts';
import { endpointsOf } from '../answers/explain/summaries.ts';
import { TracedRequest } from '../answers/explain/traced-request.ts';
import { policyAttachmentsIn } from '../answers/gateways/policy-attachments.ts';
import type { GatewayPort } from '../answers/gateways/ports.ts';
import type { Backend } from '../model/backend.ts';
import { CATCH_ALL, spellHostName } from '../model/host.ts';
import { handshakeOnPort, matchesPath, serverNameOnPort } from '../model/match.ts';
import type { Model } from '../model/model.ts';
import { type ObjectRef, ownerKey } from '../model/owner.ts';
import { backendsOfShares, isWebPort } from '../model/port.ts';
import type { Route } from '../model/route.ts';
import { streamOf } from '../model/server-name.ts';
import { withoutLongTokens } from '../support/tokens.ts';
import { normalisePath } from '../support/url-paths.ts';
import { answerOf } from './route-cases.ts';
import type { RouteGroup } from './route-groups.ts';
import { featuresOf, idleCanaryOf, policiesOf, splitOf } from './route-rows.ts';
import type { SearchedAddress } from './search.ts';
import type { StreamRoute } from './stream-rows.ts';

export type RouteItem = RouteGroup | StreamRoute;
type Test<Item> = (item: Item) => boolean;

function wordsOfBackend(model: Model, backend: Backend): string[] {
  return [backend.id, ...endpointsOf(model, backend).flatMap(({ address, port }) => [address, `${address}:${port}`])];
}

function wordsOfRoute(model: Model, route: Route): string[] {
  const answer = answerOf(model, route);
  const backends = route.action.kind === 'forward' ? backendsOfShares(route.action.shares) : [];
  return [
    ...(answer ? [`${answer.status} ${answer.cause}`] : []),
    ...backends.flatMap((one) => wordsOfBackend(model, one)),
  ];
}

function wordsOfPort({ port, number }: GatewayPort): string {
  return `gateway ${port.fleet} port ${number}`;
}

function textOfStream(model: Model, { gatewayPort, name, handshake, shares }: StreamRoute): string {
  return [
    name === CATCH_ALL ? 'any host' : spellHostName(name),
    wordsOfPort(gatewayPort),
    gatewayPort.port.kind,
    handshake?.kind,
    gatewayPort.streamOwnerOf(name),
    ...backendsOfShares(shares).flatMap((backend) => wordsOfBackend(model, backend)),
  ].join(' ');
}

export function textOfItem(model: Model, group: RouteItem): string {
  if ('shares' in group) return textOfStream(model, group);
  const { host, first, routes, gatewayPort, sharedGateway } = group;
  const name = spellHostName(host.name);
  const { path: written = '', service } = first.written ?? {};
  const path = service ? written : withoutLongTokens(written);
  const idle = idleCanaryOf(group);
  return [
    host.name === CATCH_ALL ? 'any host' : `${name} ${name}${path}`,
    path,
    gatewayPort && `${wordsOfPort(gatewayPort)} ${first.origin?.object.kind ?? ''}`,
    sharedGateway && `gateway ${sharedGateway} ${first.origin?.object.kind ?? ''}`,
    first.origin?.object.key,
    service?.split(':')[0],
    splitOf(routes),
    idle && `idle canary ${idle.ingress} ${idle.cause}`,
    ...featuresOf(group),
    ...(policiesOf(group) ?? []).map((policy) => `policy ${policy.name} ${policy.fields.join(' ')}`),
    ...new Set(routes.flatMap((route) => wordsOfRoute(model, route))),
  ].join(' ');
}

/** The rows that could take requests for an address. With a path, they end at the first that surely does. */
function concerningAt(
  model: Model,
  entrance: Entrance,
  { question, hasScheme, hasPath }: SearchedAddress,
): Test<RouteGroup> {
  const normalised = normalisePath(question.rawUri.replace(/\?.*/, ''));
  if ('fault' in normalised) return () => false;
  const request = new TracedRequest(question, normalised.path, entrance);
  const [host] = hostsFor(model, entrance, question.serverName);
  const meetsAll = (route: Route, fact: 'host' | 'path' | 'restart'): boolean =>
    route.when.every((condition) => !isAbout(fact, condition) || request.meets(condition, route));
  const fits = (route: Route): boolean => {
    // Any word at all would be a host for the catch-all. Its wildcard and regex aliases do name theirs.
    const isNamed = host.name !== CATCH_ALL || hasScheme || route.when.some((condition) => isAbout('host', condition));
    if (!isNamed || !meetsAll(route, 'host')) return false;
    if (!hasPath) return true;
    return matchesPath(route.path, request.path) && meetsAll(route, 'path') && meetsAll(route, 'restart');
  };
  const isCertain = ({ when }: Route): boolean =>
    when.every((condition) => isAbout('host', condition) || isAbout('path', condition));

  let isTaken = false;
  return (group) => {
    if (group.host.name !== host.name || isTaken) return false;
    const fitting = group.routes.filter(fits);
    isTaken = hasPath && fitting.some(isCertain);
    return fitting.length > 0 && (!group.isImplied || hasPath || host.name === CATCH_ALL);
  };
}

function concerningOnPort(model: Model, { port, number }: GatewayPort, address: SearchedAddress): Test<RouteItem> {
  const { question, hasScheme, hasPort } = address;
  const http = model.fleets.get(port.fleet)?.http;
  if (!http || !isWebPort(port)) return () => hasPort && !hasScheme && number === question.port;
  if (hasPort && !couldTake(port, { ...question, overTls: hasScheme ? question.overTls : port.kind === 'tls' }))
    return () => false;
  const serverName = port.kind === 'tls' ? serverNameOnPort(model, port, question.serverName)?.name : undefined;
  const concernsGroup = concerningAt(model, { port, http }, address);
  const handshake = port.kind === 'tls' ? handshakeOnPort(model, port, question.serverName) : undefined;
  const isStream = handshake && streamOf(handshake);
  return (item) => {
    if (!('shares' in item)) return !isStream && concernsGroup(item);
    return item.name === (serverName ?? (hasScheme ? CATCH_ALL : undefined));
  };
}

export function concerning(model: Model, address: SearchedAddress): Test<RouteItem> {
  const entrance = findEntrance(model, address.question.overTls);
  const ofIngresses = entrance && concerningAt(model, entrance, address);
  const byPort = new Map<GatewayPort, Test<RouteItem>>();
  const near = nearPorts(model, address.question);
  const closest = Math.max(...near.map(({ score }) => score));
  const outdone = new Set(near.filter(({ score }) => score < closest).map(({ port }) => port.fleet));
  return (item) => {
    const { gatewayPort } = item;
    // Every fleet has a 404 for every URL. It is of no interest where another knows the host.
    if ('isImplied' in item && item.isImplied && outdone.has(item.host.fleet)) return false;
    if (!gatewayPort) return 'host' in item && ofIngresses?.(item) === true;
    const test = byPort.get(gatewayPort) ?? concerningOnPort(model, gatewayPort, address);
    byPort.set(gatewayPort, test);
    return test(item);
  };
}

/**
 * Selects an Ingress's own rows, the host-wide rows of its hosts, and the paths that it joins as a canary or has lost.
 */
function aboutIngress({ served }: Routing, key: string): Test<RouteGroup> {
  const hostRules = served.get(key)?.hostRules ?? [];
  const pathsByHost = new Map(hostRules.map(({ host, paths }) => [host, new Set(paths.map(({ path }) => path))]));
  return ({ host, first: { origin, written } }) => {
    if (origin?.object.key === key) return true;
    const paths = pathsByHost.get(host.name);
    return paths !== undefined && (written?.service === undefined || paths.has(written.path));
  };
}

/** A broken policy holds for no route. Its rows are those of the objects that it is attached to, which it closes. */
function aboutPolicy(routing: Routing, key: string): Test<RouteItem> {
  const { objects, routePolicies } = routing;
  if (!objects || !routePolicies.checked.get(key)?.fault) {
    return (item) => 'routes' in item && (policiesOf(item) ?? []).some(({ name }) => name === key);
  }
  const tests = (policyAttachmentsIn(objects).get(key) ?? []).map(({ object }) => {
    const [kind = '', attached = ''] = object.split(' ');
    return aboutObject(routing, { kind, key: attached });
  });
  return (item) => tests.some((test) => test(item));
}

/** A ListenerSet's rows are not told apart from the rest of its Gateway's. */
export function aboutObject(routing: Routing, object: ObjectRef): Test<RouteItem> {
  const owner = ownerKey(object);
  if (object.kind === 'Ingress') {
    const isIngresses = aboutIngress(routing, object.key);
    return (item) => !item.gatewayPort && 'host' in item && !item.sharedGateway && isIngresses(item);
  }
  if (object.kind === 'RoutePolicy') return aboutPolicy(routing, object.key);
  const gateway = routing.gatewayApi?.owners.get(owner)?.gateway;
  return (item) => {
    if (gateway) return item.gatewayPort?.port.fleet === gateway || ('host' in item && item.sharedGateway === gateway);
    if ('shares' in item) return item.gatewayPort.streamOwnerOf(item.name) === owner;
    return item.first.origin !== undefined && ownerKey(item.first.origin.object) === owner;
  };
}
