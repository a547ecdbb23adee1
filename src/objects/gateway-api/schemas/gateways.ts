// The specs of GatewayClass, Gateway and ListenerSet.
import type * as z from 'zod';
import { enumField, ipFamily, port } from '../../schemas/fields.ts';
import { closedObject, quoteValue } from '../../schemas/validate.ts';
import type { GatewayClassSpec, GatewaySpec, ListenerSetSpec } from '../types.ts';
import { GATEWAY_GROUP } from '../types.ts';
import type { ReportFault } from './constraints.ts';
import { constraint, distinct, filledList, listUpTo, mapUpTo, textLike, textUpTo } from './constraints.ts';
import { listenersSchema, selectorSchema } from './listeners.ts';
import { DOMAIN_PATTERN, KEY_PATTERN, referredName, WILDCARD_HOSTNAME } from './names.ts';
import { LOCAL_REFERENCE_FIELDS, REFERENCE_FIELDS, referenceFieldsFor } from './references.ts';

type Address = NonNullable<GatewaySpec['addresses']>[number];

const PATH_PATTERN = "/[-\\w/.~%!$&'()*+,;=:]+";
const CONTROLLER_NAME = new RegExp(`^${DOMAIN_PATTERN}${PATH_PATTERN}$`);
/** As loose as the CRD's, which anchors only its first and last choice. */
const ADDRESS_TYPE = new RegExp(`^Hostname|IPAddress|NamedAddress|[a-z0-9]${PATH_PATTERN}$`);
const METADATA_KEY = new RegExp(`^(?:(?=[^/]{1,252}/)${DOMAIN_PATTERN}/)?${KEY_PATTERN}$`);
const LABEL_VALUE = new RegExp(`^(?:${KEY_PATTERN})?$`);

export function gatewayClassSpecSchema(): z.ZodType<GatewayClassSpec> {
  return closedObject({
    controllerName: textLike(CONTROLLER_NAME, 253, "a controller's name", 'Write it like example.com/controller.'),
    description: textUpTo(64).optional(),
    parametersRef: closedObject(REFERENCE_FIELDS).optional(),
  });
}

function checkAddress({ type, value }: Address, fault: ReportFault): void {
  if (value === undefined) return;
  if (type === 'IPAddress' && ipFamily(value) === 0) {
    fault(['value'], `${quoteValue(value)} is not an IP address. Correct it, or set the type to Hostname.`);
  } else if (type === 'Hostname' && !WILDCARD_HOSTNAME.test(value)) {
    fault(['value'], `${quoteValue(value)} is not a host name. Use a lower-case DNS name, with no port.`);
  }
}

function addresses(): z.ZodType<Address[]> {
  const address = closedObject({
    type: textLike(ADDRESS_TYPE, 253, 'a type of address', 'Use IPAddress or Hostname.').default('IPAddress'),
    value: textUpTo(253).optional(),
  }).check(constraint(checkAddress));
  const identify = ({ type, value }: Address): unknown =>
    value && ['IPAddress', 'Hostname'].includes(type) ? [type, value] : undefined;
  return listUpTo(16, address).check(distinct('value', identify));
}

function infrastructure() {
  const key = textLike(
    METADATA_KEY,
    316,
    'a valid key',
    'Use an optional "domain/" and up to 63 letters, digits, "-", "_", ".".',
  );
  const labelValue = textLike(LABEL_VALUE, 63, "a label's value", 'Use letters, digits, and inner "-", "_" and ".".');
  return closedObject({
    labels: mapUpTo(8, key, labelValue).optional(),
    annotations: mapUpTo(16, key, textUpTo(4096)).optional(),
    parametersRef: closedObject(LOCAL_REFERENCE_FIELDS).optional(),
  });
}

function gatewayTls() {
  const validation = closedObject({
    caCertificateRefs: filledList(16, closedObject(REFERENCE_FIELDS)),
    mode: enumField('AllowValidOnly', 'AllowInsecureFallback').default('AllowValidOnly'),
  });
  const tls = closedObject({ validation: validation.optional() });
  const perPort = listUpTo(64, closedObject({ port, tls })).check(
    distinct<{ port: number }>('port', (one) => one.port),
  );
  const clientCertificateRef = closedObject(referenceFieldsFor('', 'Secret')).optional();
  return closedObject({
    backend: closedObject({ clientCertificateRef }).optional(),
    frontend: closedObject({ default: tls, perPort: perPort.optional() }).optional(),
  });
}

export function gatewaySpecSchema(): z.ZodType<GatewaySpec> {
  const namespaces = closedObject({
    from: enumField('None', 'Same', 'All', 'Selector').default('None'),
    selector: selectorSchema().optional(),
  });
  return closedObject({
    gatewayClassName: referredName,
    listeners: listenersSchema(),
    addresses: addresses().optional(),
    infrastructure: infrastructure().optional(),
    allowedListeners: closedObject({ namespaces: namespaces.prefault({}) }).optional(),
    tls: gatewayTls().optional(),
  });
}

export function listenerSetSpecSchema(): z.ZodType<ListenerSetSpec> {
  return closedObject({
    parentRef: closedObject(referenceFieldsFor(GATEWAY_GROUP, 'Gateway')),
    listeners: listenersSchema(),
  });
}
