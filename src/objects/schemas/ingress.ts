import * as z from 'zod';
import {
  closedMetadata,
  dnsLabel,
  enumField,
  ipFamily,
  isDnsName,
  loadBalancerStatus,
  optionalDnsLabel,
  optionalDnsName,
  optionalText,
  port,
  unusedField,
} from './fields.ts';
import { closedObject, isNot, quoteValue } from './validate.ts';

const NOT_A_HOST = isNot('a host name', 'Use a lower-case DNS name, which may begin with "*.", and no IP or port.');

function isHost(host: string): boolean {
  return isDnsName(host.replace(/^\*\./, '')) && ipFamily(host) === 0;
}

/** What the API server has against an Exact or Prefix path, if anything. */
export function literalPathFault(path: string): string | undefined {
  if (!path.startsWith('/')) return `${quoteValue(path)} is not an absolute path. Begin it with "/".`;
  const forbidden = /\/\/|\/\.\.?(?:\/|$)|%2f/i.exec(path);
  return forbidden
    ? `${quoteValue(path)} may not contain "${forbidden[0]}". Write the path in its plain form.`
    : undefined;
}

const servicePort = closedObject({ name: optionalDnsLabel, number: port.nullish() }).refine(
  ({ name, number }) => Boolean(name) !== Boolean(number),
  'needs either "name" or "number". Give exactly one.',
);

const backend = closedObject({
  service: closedObject({ name: dnsLabel, port: servicePort }).nullish(),
  resource: closedObject({ apiGroup: z.string().nullish(), kind: z.string(), name: z.string() }).nullish(),
}).refine(({ service, resource }) => Boolean(service) !== Boolean(resource), {
  error: 'needs either "service" or "resource". Give exactly one.',
  when: ({ issues }) => issues.length === 0,
});

const httpPath = closedObject({
  path: z.string().nullish(),
  pathType: enumField('Prefix', 'Exact', 'ImplementationSpecific'),
  backend,
}).check(({ value, issues }) => {
  const path = value.path ?? '';
  const isFree = value.pathType === 'ImplementationSpecific' && (path === '' || path.startsWith('/'));
  const message = isFree ? undefined : literalPathFault(path);
  if (message) issues.push({ code: 'custom', path: ['path'], message, input: path });
});

const rule = closedObject({
  host: optionalText(isHost, NOT_A_HOST),
  http: closedObject({ paths: z.array(httpPath).min(1, 'is empty. Add a path, or remove "http".') }).nullish(),
});

const tls = closedObject({
  hosts: z.array(z.string().refine((host) => isDnsName(host.replace(/^\*\./, '')), NOT_A_HOST)).nullish(),
  secretName: optionalDnsName,
});

const spec = closedObject({
  ingressClassName: optionalDnsName,
  defaultBackend: backend.nullish(),
  tls: z.array(tls).nullish(),
  rules: z.array(rule).nullish(),
}).refine(({ rules, defaultBackend }) => rules?.length || defaultBackend, {
  error: 'routes nothing. Add "rules" or "defaultBackend".',
  when: ({ issues }) => issues.length === 0,
});

// Unknown fields are faults at every level, because misplaced or misspelt annotations would leave a route unguarded.
export const ingressSchema = closedObject({
  apiVersion: unusedField,
  kind: unusedField,
  metadata: closedMetadata,
  spec,
  status: loadBalancerStatus,
});
