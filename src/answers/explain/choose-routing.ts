// Whether the Ingresses or some controller's Gateways are asked about a request.

import { MAIN_FLEET } from '../../model/fleet.ts';
import { UserError } from '../../support/errors.ts';
import { NO_CONTROLLER, type RoutingRead } from '../survey/read-routing.ts';
import { someOf } from '../terminal.ts';
import { KNOWS_NAME, type NearPort, nearPorts, toFleet, webPortsOf } from './entrance.ts';
import type { Question } from './question.ts';
import type { Routing } from './routing.ts';

const isGateways = ({ port }: NearPort): boolean => port.fleet !== MAIN_FLEET;

/** As within one model, the Ingresses win a tie. */
export function chooseRouting({ routing, ofGateways }: RoutingRead, question: Question): Routing {
  const scoreOf = (candidate: Routing): number => {
    const [{ model }, asked] = [candidate, toFleet(candidate, question)];
    const hasPorts = webPortsOf(model, asked).length > 0;
    return Math.max(hasPorts ? -1 : -2, ...nearPorts(model, asked).map(({ score }) => score));
  };
  const [best] = [...(routing ? [routing] : []), ...ofGateways].sort((left, right) => scoreOf(right) - scoreOf(left));
  if (!best) throw new UserError(NO_CONTROLLER);
  return best;
}

/** For an answer that comes from the Ingresses, although the user may have meant a Gateway. */
export function passedGatewayNotes({ ofGateways }: RoutingRead, question: Question, hasHost: boolean): string[] {
  const near = ofGateways.flatMap(({ model }) => nearPorts(model, question)).filter(isGateways);
  const rivals = near.filter(({ score }) => score === KNOWS_NAME).map(({ port }) => port.fleet);
  if (rivals.length > 0) return [`This is for the Ingresses. The host is also on ${someOf(rivals)}: give --gateway.`];
  const ports = ofGateways.flatMap(({ model }) => webPortsOf(model, question));
  const offered = ports
    .filter(({ fleet }) => fleet !== MAIN_FLEET)
    .map((one) => `${one.public.scheme} on ${one.public.port}`);
  if (hasHost || near.length > 0 || offered.length === 0) return [];
  const asked = `${question.overTls ? 'https' : 'http'} on port ${question.port}`;
  return [
    `No Gateway listens for ${asked}, so this is for the Ingresses. Gateways have ${someOf([...new Set(offered)])}.`,
  ];
}
