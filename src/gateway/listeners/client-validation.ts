// A Gateway's `spec.tls.frontend`, which holds for all the HTTPS listeners on a port, whoever declares them.

import type { Collection } from '../../incremental/collection.ts';
import type { Graph } from '../../incremental/graph.ts';
import type { ClientCa } from '../../model/certificate.ts';
import type { FrontendValidation, GatewaySpec } from '../../objects/gateway-api/types.ts';
import { readTrust } from '../../references/certificates/client-trust.ts';
import { partResolved, resolveAuthorities } from '../certificates.ts';
import type { GatewayFault } from '../faults.ts';
import type { Gateway } from '../gateways.ts';
import type { GatewayLookups } from '../lookups.ts';

const INSECURE = 'AllowInsecureFallback';
const MAX_INTERMEDIATES = 10;

export interface ClientValidation {
  /** Absent if none of the references can be used. */
  clientCa?: ClientCa;
  /** Their fields are the Gateway's. */
  faults: GatewayFault[];
}

export function allowsInsecureFallback({ tls }: GatewaySpec): boolean {
  const all = [tls?.frontend?.default, ...(tls?.frontend?.perPort ?? []).map((entry) => entry.tls)];
  return all.some((config) => config?.validation?.mode === INSECURE);
}

function validationOn({ tls }: GatewaySpec, port: number): { validation?: FrontendValidation; field: string } {
  const perPort = tls?.frontend?.perPort ?? [];
  const at = perPort.findIndex((entry) => entry.port === port);
  if (at < 0) return { validation: tls?.frontend?.default.validation, field: 'spec.tls.frontend.default.validation' };
  return { validation: perPort[at]?.tls.validation, field: `spec.tls.frontend.perPort[${at}].tls.validation` };
}

export function validationKey(gateway: string, port: number): string {
  return `${gateway}:${port}`;
}

/** By `validationKey`. Absent for a port that asks for no certificates. */
export function clientValidations(
  graph: Graph,
  lookups: GatewayLookups,
  gateways: Collection<Gateway>,
): Collection<ClientValidation> {
  return graph.memo('clientValidations', (key, read) => {
    const [gateway = '', port] = key.split(':');
    const spec = read.get(gateways, gateway)?.spec;
    const { validation, field } = spec ? validationOn(spec, Number(port)) : { field: '' };
    if (!validation) return undefined;
    const holder = { kind: 'Gateway', key: gateway };
    const { found, faults } = partResolved(
      validation.caCertificateRefs.map((reference, at) => {
        const held = { holder, reference, field: `${field}.caCertificateRefs[${at}]` };
        return resolveAuthorities(read, lookups, held, 'InvalidCACertificateKind');
      }),
    );
    if (found.length === 0) return { faults };
    const certificates = found.join('');
    const isRequired = validation.mode !== INSECURE;
    // The mode is in the id, so that a connection which was let in without a certificate never counts as checked.
    const id = `gateway/${key}${isRequired ? '' : '/optional'}`;
    const trust = readTrust({ 'ca.crt': certificates });
    return { clientCa: { id, certificates, ...trust, depth: MAX_INTERMEDIATES, isRequired }, faults };
  });
}
