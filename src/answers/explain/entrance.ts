// Which port of which fleet a request is meant for.

import { MAIN_FLEET } from '../../model/fleet.ts';
import { CATCH_ALL } from '../../model/host.ts';
import { hostsOnPort, serverNameOnPort } from '../../model/match.ts';
import type { Model } from '../../model/model.ts';
import { isWebPort, type WebPort } from '../../model/port.ts';
import { UserError } from '../../support/errors.ts';
import type { Entrance } from './matching.ts';
import { hostIn, type Question } from './question.ts';
import type { Routing } from './routing.ts';

export const KNOWS_NAME = 3;

/** A question about the shared Gateway is one about the main fleet. */
export function toFleet({ gatewayApi }: Routing, question: Question): Question {
  const { gateway } = question;
  const isShared = gateway !== undefined && gateway === gatewayApi?.shared?.key && gatewayApi.gateways.get(gateway);
  return isShared ? { ...question, gateway: MAIN_FLEET } : question;
}

export function webPortsOf(model: Model, { gateway }: Question): WebPort[] {
  return [...model.ports.values()].filter(isWebPort).filter(({ fleet }) => !gateway || fleet === gateway);
}

/** The main fleet has one port for each scheme, whatever number a load balancer in front gives it. */
export function couldTake(port: WebPort, { overTls, port: number }: Question): boolean {
  if (port.kind !== (overTls ? 'tls' : 'http')) return false;
  return port.fleet === MAIN_FLEET || number === port.public.port || number === port.bind;
}

/** A port that knows the name comes first, then one with a rule for every name, and then a Gateway's. */
function closeness(model: Model, port: WebPort, { authority, serverName }: Question): number {
  const [host] = hostsOnPort(model, port, hostIn(authority));
  const hasName = host?.name !== CATCH_ALL || (port.kind === 'tls' && serverNameOnPort(model, port, serverName));
  if (hasName) return KNOWS_NAME;
  if (host.routes.some(({ written, origin }) => written && origin)) return 2;
  return port.fleet === MAIN_FLEET ? 0 : 1;
}

export interface NearPort {
  port: WebPort;
  /** From 0, where it only answers 404, to `KNOWS_NAME`. */
  score: number;
}

/** The ports that could take the request. */
export function nearPorts(model: Model, question: Question): NearPort[] {
  return webPortsOf(model, question)
    .filter((port) => couldTake(port, question))
    .map((port) => ({ port, score: closeness(model, port, question) }));
}

function noSuchPort(ports: readonly WebPort[], { gateway, overTls, port }: Question): UserError {
  if (ports.length === 0) {
    return new UserError(
      `No Gateway ${gateway} has a listener for HTTP or TLS. Correct the name, or run portico check.`,
    );
  }
  const offered = new Set(ports.map((one) => `${one.public.scheme} on ${one.public.port}`));
  const who = gateway ? `The Gateway ${gateway} does not listen` : 'Nothing listens';
  return new UserError(
    `${who} for ${overTls ? 'https' : 'http'} on port ${port}. Ask for ${[...offered].join(' or ')}.`,
  );
}

export function entranceFor(model: Model, question: Question): Entrance {
  const scored = nearPorts(model, question);
  const best = scored.filter(({ score }) => scored.every((other) => other.score <= score)).map(({ port }) => port);
  // Without --gateway there is no other way to ask about the Ingresses.
  const [port, ...rivals] = best.some(({ fleet }) => fleet === MAIN_FLEET)
    ? best.filter(({ fleet }) => fleet === MAIN_FLEET)
    : best;
  const http = port && model.fleets.get(port.fleet)?.http;
  if (!port || !http) throw noSuchPort(webPortsOf(model, question), question);
  if (rivals.every(({ fleet }) => fleet === port.fleet)) return { port, http };
  const names = best.map(({ fleet }) => fleet).sort();
  throw new UserError(`The Gateways ${names.join(', ')} could all take this request. Choose one with --gateway.`);
}
