// The conditions of Gateways and ListenerSets.

import type { StatusCondition } from '../../objects/gateway-api/statuses.ts';
import { describeFaults, failing, holding, holdingUnless } from '../faults.ts';
import type { CheckedGateway, Gateway } from '../gateways.ts';
import type { InfrastructureState } from '../infrastructure.ts';
import { allowsInsecureFallback } from '../listeners/client-validation.ts';
import type { CheckedListener, CheckedOwner } from '../listeners/listeners.ts';

const namesOf = (listeners: readonly CheckedListener[]): string =>
  listeners.map(({ attachable }) => attachable.name).join(', ');

/** One good listener is enough. */
function acceptedBy(
  listeners: readonly CheckedListener[],
  isGood: (listener: CheckedListener) => boolean,
): StatusCondition {
  const bad = listeners.filter((listener) => !isGood(listener));
  if (bad.length === 0) return holding('Accepted');
  const message = `These listeners are not served, as their own conditions tell: ${namesOf(bad)}.`;
  return (bad.length < listeners.length ? holding : failing)('Accepted', 'ListenersNotValid', message);
}

function resolvedRefs({ clientCertificate }: CheckedGateway, listeners: readonly CheckedListener[]): StatusCondition {
  if (typeof clientCertificate === 'object') return holdingUnless('ResolvedRefs', clientCertificate);
  const bad = listeners.filter(({ unresolved }) => unresolved.length > 0);
  if (bad.length === 0) return holding('ResolvedRefs');
  const message = `These listeners have references that cannot be used: ${namesOf(bad)}.`;
  return failing('ResolvedRefs', 'ListenersNotResolved', message);
}

function programmedWith({ pending }: Pick<InfrastructureState, 'pending'>): StatusCondition {
  return pending ? failing('Programmed', pending.reason, pending.message) : holding('Programmed');
}

const INSECURE = holding(
  'InsecureFrontendValidationMode',
  'ConfigurationChanged',
  'Clients without a valid certificate are let in, so the backends must check them.',
);

export function gatewayConditions(
  { spec }: Gateway,
  checked: CheckedGateway,
  { listeners }: CheckedOwner,
  state: InfrastructureState,
): StatusCondition[] {
  const accepted = checked.refusal
    ? holdingUnless('Accepted', checked.refusal)
    : acceptedBy(listeners, ({ refusal }) => !refusal);
  return [
    accepted,
    accepted.status === 'True' ? programmedWith(state) : failing('Programmed', 'Invalid', accepted.message),
    resolvedRefs(checked, listeners),
    ...(allowsInsecureFallback(spec) ? [INSECURE] : []),
  ];
}

export function listenerSetAccepted({ refusal, listeners }: CheckedOwner, parent: CheckedGateway): StatusCondition {
  if (refusal) return failing('Accepted', refusal.reason, describeFaults([refusal]));
  if (parent.refusal) return failing('Accepted', 'ParentNotAccepted', 'The Gateway is not accepted.');
  return acceptedBy(listeners, ({ isServed }) => isServed);
}

export function listenerSetConditions(accepted: StatusCondition, { pending }: InfrastructureState): StatusCondition[] {
  if (accepted.status !== 'True') return [accepted, { ...accepted, type: 'Programmed' }];
  return [
    accepted,
    pending ? failing('Programmed', 'ParentNotProgrammed', 'The Gateway is not programmed.') : holding('Programmed'),
  ];
}
