// The API server's rules for fields that several kinds share. As there, null is the same as an absent field.
import { isIP } from 'node:net';
import * as z from 'zod';
import { closedObject, isNot } from './validate.ts';

const LABEL = /^[a-z0-9](?:[-a-z0-9]{0,61}[a-z0-9])?$/;
const SUBDOMAIN = /^[a-z0-9](?:[-a-z0-9]*[a-z0-9])?(?:\.[a-z0-9](?:[-a-z0-9]*[a-z0-9])?)*$/;
const QUALIFIED_NAME = /^(?:[-.a-z0-9]{1,253}\/)?[a-z0-9](?:[-_.a-z0-9]{0,61}[a-z0-9])?$/i;

export function isDnsName(name: string): boolean {
  return name.length <= 253 && SUBDOMAIN.test(name);
}

/** A name to resolve, which may end in a dot. */
export function isResolvable(name: string): boolean {
  return isDnsName(name.replace(/\.$/, ''));
}

/** 4 or 6, or 0 for anything else. Envoy does not take a zone such as `%eth0`. */
export function ipFamily(address: string): number {
  return address.includes('%') ? 0 : isIP(address);
}

export function isPort(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 1 && (value as number) <= 65535;
}

/** For a field where empty text means "not given". */
export function optionalText(
  test: (text: string) => boolean,
  error: ReturnType<typeof isNot>,
): z.ZodType<string | null | undefined> {
  return z
    .string()
    .refine((text) => text === '' || test(text), error)
    .nullish();
}

export function enumField<const Values extends readonly string[]>(...values: Values): z.ZodType<Values[number]> {
  return z.enum(values, isNot('a known value', `Use one of ${values.join(', ')}.`));
}

const NOT_A_LABEL = isNot('a valid name', 'Use up to 63 lower-case letters, digits and inner "-".');
const NOT_A_NAME = isNot('a valid name', 'Use up to 253 lower-case letters, digits, and inner "-" and ".".');

export const dnsLabel = z.string().regex(LABEL, NOT_A_LABEL);
export const optionalDnsLabel = optionalText((text) => LABEL.test(text), NOT_A_LABEL);
export const dnsName = z.string().refine(isDnsName, NOT_A_NAME);
export const optionalDnsName = optionalText(isDnsName, NOT_A_NAME);
export const port = z.custom<number>(isPort, isNot('a port', 'Use a number from 1 to 65535, without quotes.'));
export const protocol = enumField('TCP', 'UDP', 'SCTP').nullish();
export const ipAddress = z.string().refine(ipFamily, isNot('an IP address', 'Write it like 10.0.0.1 or fd00::1.'));

export const mapValue = z
  .string()
  .nullable()
  .transform((text) => text ?? '');

const qualifiedName = z
  .string()
  .regex(
    QUALIFIED_NAME,
    isNot('a valid key', 'Use an optional "domain/" and up to 63 letters, digits, "-", "_", ".".'),
  );

export const metadata = z.object({
  name: dnsName,
  namespace: optionalDnsLabel,
  creationTimestamp: z.iso
    .datetime({ offset: true, ...isNot('a time', 'Write it like 2024-01-31T12:00:00Z.') })
    .nullish(),
  annotations: z.record(qualifiedName, mapValue).nullish(),
  labels: z.record(qualifiedName, mapValue).nullish(),
});

export const unusedField = z.unknown().optional();

const UNUSED_METADATA = [
  ...['uid', 'resourceVersion', 'generation', 'generateName', 'selfLink', 'managedFields', 'finalizers'],
  ...['ownerReferences', 'deletionTimestamp', 'deletionGracePeriodSeconds', 'clusterName'],
];

/** Metadata in which an unknown field is a fault. What is not checked is not passed on. */
export const closedMetadata = closedObject({
  ...metadata.shape,
  ...Object.fromEntries(UNUSED_METADATA.map((name) => [name, unusedField])),
}).transform(({ name, namespace, creationTimestamp, annotations }) => {
  return { name, namespace, creationTimestamp, annotations };
});

const loadBalancerAddress = z.object({ ip: z.string().nullish(), hostname: z.string().nullish() });

export const loadBalancerStatus = z
  .object({ loadBalancer: z.object({ ingress: z.array(loadBalancerAddress).nullish() }).nullish() })
  .nullish();
