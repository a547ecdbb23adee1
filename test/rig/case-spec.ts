// The format of a case, which test/README.md describes. It is strict, so that a misspelt key cannot pass unnoticed.
import { z } from 'zod';

const mapOf = <T extends z.ZodType>(value: T) => z.record(z.string(), value);
const options = <T extends z.ZodRawShape>(shape: T) => z.strictObject(shape).partial();

const text = z.string();
const texts = z.array(text);
const number = z.number();
const flag = z.boolean();
const scalar = z.union([text, number, flag]);
const headers = mapOf(z.union([text, number, texts]));
const pattern = text.transform((source) => new RegExp(source));

const wanted = z.union([scalar.nullable(), z.array(scalar.nullable())]);
const shares = mapOf(z.tuple([number, number]));
const received = {
  backend: wanted,
  method: wanted,
  path: wanted,
  bodyBytes: wanted,
  sni: wanted,
  text: wanted,
  saw: mapOf(wanted),
};
const logged = { log: pattern, noLog: pattern };
const expectations = options({
  ...received,
  ...logged,
  status: wanted,
  headers: mapOf(wanted),
  trailers: mapOf(wanted),
  body: wanted,
  asked: mapOf(options({ ...received, count: wanted }).nullable()),
  cert: wanted,
  share: shares,
  statusShare: shares,
  pods: wanted,
});
const notEmpty = (object: object): boolean => Object.keys(object).length > 0;

const request = options({
  method: text,
  headers,
  bodyBytes: number,
  chunked: flag,
  headerBytes: mapOf(number),
  login: text,
  cookies: z.literal('keep'),
  http2: flag,
  websocket: flag,
  sni: text,
  from: text,
  port: number,
  clientCert: z.strictObject({ issuer: text, subject: text }),
  proxyProtocol: options({ port: number, version: z.literal([1, 2]) }).extend({ client: text }),
}).extend({ url: text });

const backend = options({
  namespace: text,
  pods: number,
  notReady: number,
  port: number,
  portName: text,
  protocol: z.enum(['http', 'https', 'h2c', 'udp']),
  family: z.enum(['IPv4', 'IPv6']),
  status: number,
  headers,
  headerBytes: mapOf(number),
  trailers: headers,
  requires: mapOf(text),
  refusalHeaders: headers,
});

const serviceReference = { service: text, port: z.union([number, text]) };
const path = options({ ...serviceReference, type: text }).extend({ path: text });
const ingress = options({
  ...serviceReference,
  namespace: text,
  host: text,
  hosts: texts,
  annotations: mapOf(scalar),
  paths: z.array(z.union([text, path])),
  tls: text,
  defaultBackend: z.union([text, options(serviceReference)]),
}).extend({ name: text });

const metadata = z.looseObject({ name: text, namespace: text.optional() });
const objects = z.array(z.looseObject({ apiVersion: text, kind: text, metadata }));
const certs = mapOf(z.union([texts, z.strictObject({ hosts: texts, wrongKey: flag.optional() })]));
const settings = { config: mapOf(scalar), tcpServices: mapOf(text), udpServices: mapOf(text) };

const trafficOptions = options({ times: number.min(1), once: flag, expect: expectations });
const requestStep = trafficOptions.extend({ request });
const datagramStep = trafficOptions.extend({ datagram: z.strictObject({ port: number, text, from: text.optional() }) });
const ingressStep = z.strictObject({
  ingress: text,
  expect: options({ address: flag, event: pattern, noEvent: pattern }).refine(notEmpty),
});
const step = z.union([
  requestStep,
  datagramStep,
  ingressStep,
  z.strictObject({ expect: options(logged).refine(notEmpty) }),
  z.strictObject({ apply: objects }),
  z.strictObject({ ingresses: z.array(ingress) }),
  z.strictObject({ delete: texts }),
  z.strictObject({ certs }),
  z.strictObject({ scale: mapOf(number) }),
  options(settings).refine(notEmpty),
]);

const spec = options({
  ...settings,
  title: text,
  source: z.unknown(),
  assumes: z.unknown(),
  backends: mapOf(backend),
  publicNames: texts,
  certs,
  authorities: texts,
  objects,
  ingresses: z.array(ingress),
  alone: flag,
  agesMatter: flag,
}).extend({ steps: z.array(step).min(1) });

/** A case as it is written. */
export type CaseSpec = z.input<typeof spec>;
export type Spec = z.output<typeof spec>;
export type Step = z.output<typeof step>;
export type TrafficStep = z.output<typeof requestStep> | z.output<typeof datagramStep>;
export type IngressStep = z.output<typeof ingressStep>;
export type Expectations = z.output<typeof expectations>;
export type Wanted = z.output<typeof wanted>;

function strangeKeys(issues: z.core.$ZodIssue[]): number {
  const outermost = issues.filter((issue) => issue.path.length === 0);
  return outermost.flatMap((issue) => (issue.code === 'unrecognized_keys' ? issue.keys : [issue.code])).length;
}

/** Of a union's alternatives, only the one that comes closest is explained. */
function explain(issue: z.core.$ZodIssue, above: PropertyKey[] = []): string[] {
  const place = [...above, ...issue.path];
  if (issue.code !== 'invalid_union') return [`${place.join('.') || 'the case'}: ${issue.message}`];
  const [closest = []] = issue.errors.toSorted((a, b) => strangeKeys(a) - strangeKeys(b));
  return closest.flatMap((inner) => explain(inner, place));
}

/** Checks a case, and puts `namespace` wherever it says `$NS`. */
export function parseSpec(given: unknown, namespace: string): Spec {
  const result = spec.safeParse(JSON.parse(JSON.stringify(given).replaceAll('$NS', namespace)));
  if (result.success) return result.data;
  throw new Error(`the case is malformed: ${result.error.issues.flatMap((issue) => explain(issue)).join('; ')}`);
}
