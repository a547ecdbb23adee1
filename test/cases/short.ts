// Cases in a few lines each. `$HOST` stands for a host that is made from the case's name.
import type { CaseSpec } from '../rig/case-spec.ts';

type Step = CaseSpec['steps'][number];
type RequestStep = Extract<Step, { request: unknown }>;
type Expectations = RequestStep['expect'];
type Options = Omit<RequestStep['request'], 'url'> & Pick<RequestStep, 'times' | 'once'>;
type Ingress = NonNullable<CaseSpec['ingresses']>[number];

export type Annotations = NonNullable<Ingress['annotations']>;
export type ShortCases = Record<string, CaseSpec>;

/** `target` is a URL, or a path on `http://$HOST`. */
export function ask(target: string, expect: Expectations, { times, once, ...options }: Options = {}): Step {
  const url = target.startsWith('/') ? `http://$HOST${target}` : target;
  return { request: { url, ...options }, times, once, expect };
}

/** An Ingress for one path of `$HOST`, named after the path. */
export function at(path: string, annotations: Annotations = {}, more: Partial<Ingress> = {}): Ingress {
  const name = path.toLowerCase().replace(/[^a-z0-9]/g, '') || 'root';
  return { name, host: '$HOST', paths: [path], annotations, ...more };
}

export function canary(annotations: Annotations, more: Partial<Ingress> = {}): Ingress {
  return at('/', { canary: true, ...annotations }, { name: 'canary', service: 'next', ...more });
}

/** Unless `more` says otherwise, the only backend is `app`. */
export function serving(ingresses: Ingress[], steps: Step[], more: Partial<CaseSpec> = {}): CaseSpec {
  return { backends: { app: {} }, ingresses, steps, ...more };
}

export const redirect = (status: number, location: string): Expectations => ({ status, headers: { location } });
export const refused = (status: number): Expectations => ({ status, backend: null });
export const SERVED: Expectations = { status: 200, backend: 'app' };

export const CERTIFICATE = { certs: { cert: ['$HOST'] } };

/** An auth service that admits the requests made with `TICKET`. */
export const GATE = { requires: { cookie: 'ticket=good' }, headers: { 'x-user': 'ada' } };
export const GATE_URL = 'http://gate.$NS.svc.cluster.local/check';
export const TICKET = { headers: { cookie: 'ticket=good' } };

export function configMap(name: string, data: Record<string, string>) {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data };
}

/** The Secret `users`, for the login `ada:secret`. */
export function users(namespace?: string) {
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { name: 'users', namespace },
    stringData: { auth: 'ada:{PLAIN}secret' },
  };
}

export function withHosts(cases: ShortCases): ShortCases {
  const entries = Object.entries(cases).map(([name, spec]) => {
    return [name, JSON.parse(JSON.stringify(spec).replaceAll('$HOST', `${name}.test`))];
  });
  return Object.fromEntries(entries);
}
