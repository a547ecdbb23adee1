import type { ProblemSummary } from '../answers/explain/explanation.ts';
import { hostsOfMainFleet } from '../answers/explain/matching.ts';
import { problemsOfIngress } from '../answers/explain/problems.ts';
import type { Routing } from '../answers/explain/routing.ts';
import { summariseProblem } from '../answers/explain/summaries.ts';
import { gatewayPortsOf } from '../answers/gateways/ports.ts';
import { sharedGatewayOf } from '../answers/gateways/shared.ts';
import type { Host } from '../model/host.ts';
import { byText, type Listing } from './paging.ts';
import { groupGatewayRoutes, groupRoutes, groupSharedRoutes, type RouteGroup } from './route-groups.ts';
import { type ProblemsOf, type RouteRow, routeRowOf } from './route-rows.ts';
import { aboutObject, concerning, type RouteItem, textOfItem } from './route-search.ts';
import { type StreamRow, streamRoutesOn, streamRowOf } from './stream-rows.ts';

const hostOf = (item: RouteItem): string => ('shares' in item ? item.name : item.host.name);
const gatewayOf = ({ gatewayPort }: RouteItem): string => gatewayPort?.port.fleet ?? '';

/** Cached, since a whole page of rows may belong to one Ingress with thousands of hosts. */
function cachedProblems(routing: Routing, now: number): ProblemsOf {
  const known = new Map<string, ProblemSummary[]>();
  const find = (object: string): ProblemSummary[] => {
    const [kind, key = ''] = object.split(' ');
    if (kind === 'Ingress') return problemsOfIngress(routing, key, now);
    return (routing.model.problems.get(object) ?? []).map(summariseProblem);
  };
  return (object) => {
    const problems = known.get(object) ?? find(object);
    known.set(object, problems);
    return problems;
  };
}

/** The main fleet's and then each Gateway's, by host and port, and there in the order in which the routes are tried. */
export function routeListing(routing: Routing, now: number): Listing<RouteItem, RouteRow | StreamRow> {
  const { model } = routing;
  const hosts = hostsOfMainFleet(model).sort((left, right) => byText(left.name, right.name));
  const ofGateways = gatewayPortsOf(routing).flatMap((port): RouteItem[] => [
    ...streamRoutesOn(port),
    ...[...port.hosts.values()].flatMap((host) => groupGatewayRoutes(port, host)),
  ]);
  ofGateways.sort((left, right) => byText(gatewayOf(left), gatewayOf(right)) || byText(hostOf(left), hostOf(right)));
  const groupsOf = (host: Host): RouteGroup[] => {
    const gateway = sharedGatewayOf(routing, host);
    return gateway ? groupSharedRoutes(gateway, host) : groupRoutes(host);
  };
  const problemsOf = cachedProblems(routing, now);
  return {
    items: [...hosts.flatMap(groupsOf), ...ofGateways],
    isHidden: (item) => 'isImplied' in item && item.isImplied,
    textOf: (item) => textOfItem(model, item),
    aboutObject: (object) => aboutObject(routing, object),
    concerning: (address) => concerning(model, address),
    rowOf: (item) =>
      'shares' in item ? streamRowOf(item, now, problemsOf) : routeRowOf(routing, item, now, problemsOf),
  };
}
