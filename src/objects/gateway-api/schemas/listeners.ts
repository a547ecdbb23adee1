// The listeners of a Gateway or a ListenerSet.
import * as z from 'zod';
import { enumField, port } from '../../schemas/fields.ts';
import { closedObject } from '../../schemas/validate.ts';
import type { ListenerSpec, SelectorSpec } from '../types.ts';
import { GATEWAY_GROUP } from '../types.ts';
import type { ReportFault } from './constraints.ts';
import { constraint, distinct, distinctNames, filledList, listUpTo, textLike } from './constraints.ts';
import { groupName, kindName, sectionName, vendorOptions, wildcardHostname } from './names.ts';
import { referenceFieldsFor } from './references.ts';

/** A plain name, or one that follows a domain and a slash. */
const PROTOCOL = /^[a-zA-Z0-9](?:[-a-zA-Z0-9]*[a-zA-Z0-9])?$|[a-z0-9]\/[A-Za-z0-9]+$/;

export function selectorSchema(): z.ZodType<SelectorSpec> {
  const expression = closedObject({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() });
  return closedObject({
    matchLabels: z.record(z.string(), z.string()).optional(),
    matchExpressions: z.array(expression).optional(),
  });
}

function allowedRoutes() {
  const namespaces = closedObject({
    from: enumField('Same', 'All', 'Selector').default('Same'),
    selector: selectorSchema().optional(),
  });
  const kind = closedObject({ group: groupName.default(GATEWAY_GROUP), kind: kindName });
  return closedObject({ namespaces: namespaces.prefault({}), kinds: listUpTo(8, kind).optional() });
}

function checkProtocol({ protocol, hostname, tls }: ListenerSpec, fault: ReportFault): void {
  if (hostname && ['TCP', 'UDP'].includes(protocol)) fault(['hostname'], `means nothing to ${protocol}. Remove it.`);
  if (!tls) {
    if (protocol === 'TLS') fault(['tls'], 'is missing. Add it, with the mode Terminate or Passthrough.');
  } else if (['HTTP', 'TCP', 'UDP'].includes(protocol)) {
    fault(['tls'], `does not go with ${protocol}. Remove it, or use the protocol HTTPS or TLS.`);
  } else if (tls.mode === 'Passthrough') {
    if (protocol === 'HTTPS') fault(['tls', 'mode'], 'does not go with HTTPS. Use Terminate, or the protocol TLS.');
  } else if (!tls.certificateRefs?.length && Object.keys(tls.options ?? {}).length === 0) {
    fault(['tls', 'certificateRefs'], 'names no certificate. Add the name of a TLS Secret.');
  }
}

export function listenersSchema(): z.ZodType<ListenerSpec[]> {
  const tls = closedObject({
    mode: enumField('Terminate', 'Passthrough').default('Terminate'),
    certificateRefs: listUpTo(64, closedObject(referenceFieldsFor('', 'Secret'))).optional(),
    options: vendorOptions.optional(),
  });
  const listener = closedObject({
    name: sectionName,
    port,
    protocol: textLike(PROTOCOL, 255, 'a protocol', 'Use HTTP, HTTPS, TLS, TCP or UDP.'),
    hostname: wildcardHostname.optional(),
    tls: tls.optional(),
    allowedRoutes: allowedRoutes().prefault({}),
  }).check(constraint(checkProtocol));
  return filledList(64, listener).check(
    distinctNames(),
    distinct<ListenerSpec>('port, protocol and hostname', (one) => [one.port, one.protocol, one.hostname]),
  );
}
