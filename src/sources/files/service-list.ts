import { basename } from 'node:path';
import { distance } from 'fastest-levenshtein';
import * as z from 'zod';
import type { FieldPath } from '../../objects/field-path.ts';
import { formatField } from '../../objects/field-path.ts';
import { objectKey } from '../../objects/keys.ts';
import { dnsLabel, ipFamily, isPort, isResolvable } from '../../objects/schemas/fields.ts';
import { literalPathFault } from '../../objects/schemas/ingress.ts';
import { closedObject, isMapping, isNot, quoteValue, validate } from '../../objects/schemas/validate.ts';
import { SERVICES_MARK, SERVICES_NAMESPACE } from '../../objects/services-mark.ts';
import type { EndpointSlice, Ingress, Service, SliceEndpoint } from '../../objects/types.ts';
import { isZoneName } from '../../support/zones.ts';
import type { DefinedObject } from './definition-index.ts';
import type { DocumentContents } from './manifests.ts';

/** Envoy's weights must add up to a 32-bit number. */
const MAX_WEIGHT = 1_000_000;
const PORT_NAME = 'http';

interface Address {
  host: string;
  port: number;
}

function parseAddress(address: string): Address | undefined {
  const [, bracketed, bare = '', digits] = /^(?:\[(.+)\]|([^:]+)):(\d+)$/.exec(address.toLowerCase()) ?? [];
  const port = Number(digits);
  if (!isPort(port)) return undefined;
  if (bracketed) return ipFamily(bracketed) === 6 ? { host: bracketed, port } : undefined;
  // Digits and dots that are no IP address are a typo, not a name.
  const isValid = /^[\d.]+$/.test(bare) ? ipFamily(bare) === 4 : isResolvable(bare);
  return isValid ? { host: bare, port } : undefined;
}

const serverSchema = closedObject({
  address: z
    .string()
    .refine(parseAddress, isNot('an address', 'Write IP:port, [IPv6]:port or name:port, with a port from 1 to 65535.'))
    .transform((address) => parseAddress(address) as Address),
  weight: z
    .custom<number>(
      (weight) => typeof weight === 'number' && Number.isInteger(weight) && weight >= 0 && weight <= MAX_WEIGHT,
      isNot('a weight', `Use a whole number from 0 to ${MAX_WEIGHT}, without quotes.`),
    )
    .default(1),
  zone: z.string().refine(isZoneName, isNot('a zone', 'Write it like eu-west-1a.')).optional(),
});

const serviceSchema = closedObject({
  name: dnsLabel,
  path: z.string().refine((path) => !literalPathFault(path), { error: ({ input }) => literalPathFault(String(input)) }),
  servers: z.array(serverSchema),
});

const listSchema = closedObject({ services: z.array(serviceSchema) });

type ListedService = z.output<typeof serviceSchema>;

/** A list that is misspelt or cut short counts too: to ignore it would remove every service. */
export function isServiceList(value: unknown, file: string): boolean {
  if (!isMapping(value) || value.kind !== undefined || value.apiVersion !== undefined) return false;
  if (Array.isArray(value.services) || basename(file) === 'services.json') return true;
  const entries = Object.entries(value);
  if (entries.length === 1 && value.services === null) return true;
  return entries.some(([key, list]) => Array.isArray(list) && list[0]?.servers && distance(key, 'services') <= 2);
}

export function readServiceList(value: unknown, found: DocumentContents): void {
  const services = validate(listSchema, value, [], found.faults)?.services ?? [];
  const firstUses = new Map<string, FieldPath>();
  const isFirstUse = (claim: string, shown: string, path: FieldPath): boolean => {
    const first = firstUses.get(claim);
    if (!first) firstUses.set(claim, path);
    else {
      const message = `${formatField(path)}: ${quoteValue(shown)} is also at ${formatField(first)}. Change or remove one.`;
      found.faults.push({ path, message });
    }
    return !first;
  };
  for (const [at, service] of services.entries()) {
    const path = ['services', at];
    const uses = [
      isFirstUse(`name ${service.name}`, service.name, [...path, 'name']),
      isFirstUse(`path ${service.path.replace(/\/$/, '')}`, service.path, [...path, 'path']),
      ...service.servers.map(({ address: { host, port } }, position) =>
        isFirstUse(`server ${at} ${host} ${port}`, `${host}:${port}`, [...path, 'servers', position, 'address']),
      ),
    ];
    if (uses.every(Boolean)) found.entries.push(...entriesOf(service, path));
  }
}

function entriesOf(listed: ListedService, path: FieldPath): DefinedObject[] {
  const key = objectKey(SERVICES_NAMESPACE, listed.name);
  const backend = { service: listed.name, port: PORT_NAME };
  const ingress: Ingress = {
    namespace: SERVICES_NAMESPACE,
    name: listed.name,
    created: '',
    annotations: { [SERVICES_MARK.annotation]: SERVICES_MARK.value },
    tls: [],
    rules: [{ host: '', paths: [{ path: listed.path, pathType: 'Prefix', backend }] }],
  };
  const service: Service = {
    type: 'ClusterIP',
    ports: [{ name: PORT_NAME, port: 80, targetPort: PORT_NAME, protocol: 'TCP' }],
  };
  if (listed.servers.some(({ zone }) => zone)) service.prefersClose = true;
  const entries: DefinedObject[] = [
    { kind: 'Ingress', key, value: ingress, path },
    { kind: 'Service', key, value: service, path },
  ];
  for (const [port, endpoints] of endpointsByPort(listed)) {
    const slice: EndpointSlice = { service: key, ports: [{ name: PORT_NAME, port, protocol: 'TCP' }], endpoints };
    entries.push({ kind: 'EndpointSlice', key: `${key}-${port}`, value: slice, path });
  }
  return entries;
}

function endpointsByPort({ servers }: ListedService): Map<number, SliceEndpoint[]> {
  const byPort = new Map<number, SliceEndpoint[]>();
  for (const { address, weight, zone } of servers) {
    if (weight === 0) continue;
    const endpoints = byPort.get(address.port) ?? [];
    endpoints.push({ address: address.host, weight, ...(zone && { zone }) });
    byPort.set(address.port, endpoints);
  }
  return byPort;
}
