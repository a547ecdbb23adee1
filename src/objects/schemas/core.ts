// The kinds other than Ingress. Only the fields in use are checked.

import * as z from 'zod';
import { TRAFFIC_DISTRIBUTIONS } from '../trim.ts';
import {
  dnsLabel,
  enumField,
  ipAddress,
  ipFamily,
  isPort,
  isResolvable,
  loadBalancerStatus,
  mapValue,
  metadata,
  optionalDnsLabel,
  optionalText,
  port,
  protocol,
} from './fields.ts';
import { isNot, quoteValue } from './validate.ts';

const labelMetadata = metadata.extend({ name: dnsLabel });

const parameters = z.object({
  apiGroup: z.string().nullish(),
  kind: z.string(),
  name: z.string(),
  namespace: optionalDnsLabel,
});

export const ingressClassSchema = z.object({
  metadata,
  spec: z.object({ controller: z.string(), parameters: parameters.nullish() }),
});

const targetPort = z.custom(
  (value) => value === 0 || isPort(value) || (typeof value === 'string' && /^$|[a-z]/.test(value)),
  isNot('a port', "Use a port's name, or a number from 1 to 65535 without quotes."),
);

const serviceSpec = z
  .object({
    type: enumField('ClusterIP', 'NodePort', 'LoadBalancer', 'ExternalName').nullish(),
    ports: z
      .array(
        z.object({
          name: optionalDnsLabel,
          port,
          targetPort: targetPort.nullish(),
          protocol,
          appProtocol: z.string().nullish(),
        }),
      )
      .nullish(),
    clusterIP: optionalText((ip) => ip === 'None' || ipFamily(ip) > 0, isNot('an IP address', 'Use one, or None.')),
    externalName: optionalText(isResolvable, isNot('a DNS name', 'Use a lower-case name without a scheme or port.')),
    externalIPs: z.array(ipAddress).nullish(),
    trafficDistribution: enumField(...TRAFFIC_DISTRIBUTIONS).nullish(),
  })
  .check(({ value, issues }) => {
    const fault = (path: PropertyKey[], message: string): void => {
      issues.push({ code: 'custom', path, message, input: value });
    };
    const names = value.ports?.map(({ name }) => name ?? '') ?? [];
    if (value.type === 'ExternalName') {
      if (!value.externalName) fault(['externalName'], 'is missing. Add the DNS name to send traffic to.');
    } else if (names.length === 0 && value.clusterIP !== 'None') {
      fault(['ports'], 'is missing. Add a port.');
    }
    const seen = new Set<string>();
    for (const [at, name] of names.entries()) {
      if (name === '' && names.length > 1) fault(['ports', at, 'name'], 'is missing. Name each of several ports.');
      else if (seen.has(name)) fault(['ports', at, 'name'], `${quoteValue(name)} is used twice. Rename one port.`);
      seen.add(name);
    }
  });

export const serviceSchema = z.object({ metadata: labelMetadata, spec: serviceSpec, status: loadBalancerStatus });

const condition = z.boolean().nullish();

const endpoint = z.object({
  addresses: z.array(z.string()).min(1, 'is empty. Add an address.'),
  conditions: z.object({ ready: condition, serving: condition, terminating: condition }).nullish(),
  zone: z.string().nullish(),
  hints: z.object({ forZones: z.array(z.object({ name: z.string() })).nullish() }).nullish(),
});

export const endpointSliceSchema = z
  .object({
    metadata,
    addressType: enumField('IPv4', 'IPv6', 'FQDN'),
    ports: z.array(z.object({ name: optionalDnsLabel, port: port.nullish(), protocol })).nullish(),
    endpoints: z.array(endpoint).nullish(),
  })
  .check(({ value: { addressType, endpoints }, issues }) => {
    for (const [at, { addresses }] of (endpoints ?? []).entries()) {
      for (const [position, address] of addresses.entries()) {
        if (addressType === 'FQDN' ? isResolvable(address) : addressType === `IPv${ipFamily(address)}`) continue;
        const what = addressType === 'FQDN' ? 'a lower-case DNS name' : `an ${addressType} address`;
        const message = `${quoteValue(address)} is not ${what}. Correct it, or set addressType to IPv4, IPv6 or FQDN.`;
        issues.push({ code: 'custom', path: ['endpoints', at, 'addresses', position], message, input: address });
      }
    }
  });

const dataKey = z.string().regex(/^[-._a-zA-Z0-9]{1,253}$/, 'has an invalid key. Use letters, digits, "-", "_", ".".');

function isBase64(text: string): boolean {
  const joined = text.replace(/[\r\n]/g, '');
  return joined.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(joined);
}

export const secretSchema = z.object({
  metadata,
  data: z.record(dataKey, mapValue.refine(isBase64, 'is not base64. Encode it, or move it to stringData.')).nullish(),
  stringData: z.record(dataKey, mapValue).nullish(),
});

export const configMapSchema = z.object({ metadata, data: z.record(dataKey, mapValue).nullish() });

export const namespaceSchema = z.object({ metadata: labelMetadata });
