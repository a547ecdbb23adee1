import { equal } from '../support/equal.ts';
import type { ClientSource, Route } from './route.ts';
import { type Variable, variablesOf } from './text.ts';

function holdsClientAddress(variable: Variable): boolean {
  if ('of' in variable) return holdsClientAddress(variable.of);
  return 'parts' in variable ? variablesOf(variable.parts).some(holdsClientAddress) : variable.fact === 'clientAddress';
}

export function testsClientAddress({ when }: Route): boolean {
  return when.some((condition) => 'subject' in condition && holdsClientAddress(condition.subject));
}

const caresForClient = (route: Route): boolean =>
  route.action.kind === 'forward' || route.access !== undefined || testsClientAddress(route);

/**
 * How a host finds the client before its address chooses the route. That is done only if the routes agree on how, so
 * that no owner chooses the client for another's guard.
 */
export function sharedClientSourceOf(routes: readonly Route[]): ClientSource | undefined {
  const source = routes.find(testsClientAddress)?.clientSource;
  const isShared = source && routes.filter(caresForClient).every((route) => equal(route.clientSource, source));
  return isShared ? source : undefined;
}
