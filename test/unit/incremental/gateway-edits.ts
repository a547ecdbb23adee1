// Random edits of Gateway API's objects, in the same small cluster as those of `edits.ts`.
import fc from 'fast-check';
import { kindNamed } from '../../../src/objects/kinds.ts';
import { authority } from '../../rig/certificates.ts';
import {
  backendRef,
  CONTROLLER_NAME,
  coreRef,
  gatewayApiObject,
  listener,
  PASSING_THROUGH,
  parentRef,
  terminating,
} from '../../rig/gateway-objects.ts';
import { pick, plain, ruleOf, sometimes } from '../../rig/route-arbitraries.ts';
import { anyEdit, type Edit } from './edits.ts';

const GROUP = 'gateway.networking.k8s.io';
const few = <T>(item: fc.Arbitrary<T>) => fc.array(item, { minLength: 1, maxLength: 2 });

const hostname = pick('a.test', '*.a.test', 'www.a.test', '*.test');
const service = pick('one', 'two', 'red/one', 'blue/one');
const secret = pick('first', 'red/first', 'red/second', 'blue/first');
const namespaces = pick<object>(
  { from: 'All' },
  { from: 'All' },
  { from: 'Same' },
  { from: 'Selector', selector: { matchLabels: { team: 'web' } } },
);

const protocol = fc.oneof(
  { weight: 3, arbitrary: pick(80, 80, 443).map((port) => listener('', 'HTTP', port)) },
  { weight: 2, arbitrary: secret.map((key) => listener('', 'HTTPS', 443, terminating(key))) },
  secret.map((key) => listener('', 'TLS', 443, terminating(key))),
  pick(listener('', 'TLS', 443, PASSING_THROUGH), listener('', 'TCP', 53), listener('', 'UDP', 53)),
);

const listeners = fc
  .array(fc.tuple(protocol, sometimes(hostname, 2), namespaces), { minLength: 1, maxLength: 4 })
  .map((all) =>
    all.map(([base, hostname, namespaces], at) => ({
      ...base,
      name: `l${at}`,
      hostname,
      allowedRoutes: { namespaces },
    })),
  );

const authorities = pick([coreRef('ConfigMap', 'ca')], [coreRef('ConfigMap', 'red/ca')]);

const gateway = fc.record({
  gatewayClassName: pick('portico', 'portico', 'portico', 'later'),
  listeners,
  allowedListeners: sometimes(fc.record({ namespaces }), 2),
  tls: sometimes(
    fc.record({
      backend: sometimes(
        secret.map((key) => ({ clientCertificateRef: coreRef('Secret', key) })),
        2,
      ),
      frontend: sometimes(
        authorities.map((caCertificateRefs) => ({
          default: { validation: { mode: 'AllowValidOnly', caCertificateRefs } },
        })),
        2,
      ),
    }),
    2,
  ),
});

const parentRefs = few(
  pick(
    parentRef('red/edge'),
    parentRef('red/edge'),
    parentRef('blue/edge'),
    parentRef('red/edge', { sectionName: 'l0' }),
    parentRef('blue/more', { kind: 'ListenerSet' }),
  ),
);
const plainRules = service.map((key) => [{ backendRefs: [backendRef(key)] }]);
const hostnames = sometimes(few(hostname), 2);

const grant = fc.record({
  from: few(
    fc.record({
      group: pick(GROUP),
      kind: pick('HTTPRoute', 'HTTPRoute', 'Gateway', 'ListenerSet', 'TLSRoute', 'TCPRoute'),
      namespace: pick('red', 'blue'),
    }),
  ),
  to: few(
    fc.record({
      group: pick(''),
      kind: pick('Service', 'Service', 'Secret', 'ConfigMap'),
      name: sometimes(pick('one', 'first')),
    }),
  ),
});

const backendTls = fc.record({
  targetRefs: fc.tuple(pick('one', 'two').map((name) => coreRef('Service', name))),
  validation: pick({ hostname: 'pod.test', caCertificateRefs: [coreRef('ConfigMap', 'ca')] }),
});

export function gatewayEdit(kindName: string, key: string, spec: object | undefined, second = 0): Edit {
  const kind = kindNamed(kindName);
  const metadata = { creationTimestamp: new Date(second * 1000).toISOString(), generation: 1 };
  const value = spec && kind.trim(gatewayApiObject(kindName, key, plain(spec), metadata));
  return { collection: kind.collection, key, value };
}

const editsOf = (kind: string, keys: string[], spec: fc.Arbitrary<object>, weight = 1) => ({
  weight,
  arbitrary: fc
    .tuple(pick(...keys), fc.option(spec, { nil: undefined, freq: 5 }), pick(1, 2))
    .map((drawn) => gatewayEdit(kind, ...drawn)),
});

const otherEdits = (collection: Edit['collection'], keys: string[], ...values: unknown[]) =>
  fc.record({ collection: pick(collection), key: pick(...keys), value: pick(...values, undefined) });

export const anyEditBesideGateways: fc.Arbitrary<Edit> = fc.oneof(
  { weight: 10, arbitrary: anyEdit },
  editsOf('Gateway', ['red/edge', 'red/edge', 'blue/edge'], gateway, 4),
  editsOf(
    'ListenerSet',
    ['blue/more', 'red/more'],
    fc.record({ parentRef: pick(parentRef('red/edge')), listeners }),
    2,
  ),
  editsOf(
    'HTTPRoute',
    ['red/p', 'red/q', 'blue/p'],
    fc.record({ parentRefs, hostnames, rules: few(ruleOf(service)) }),
    6,
  ),
  editsOf('GRPCRoute', ['red/p'], fc.record({ parentRefs, hostnames, rules: plainRules })),
  editsOf('TLSRoute', ['red/p', 'blue/p'], fc.record({ parentRefs, hostnames: few(hostname), rules: plainRules })),
  editsOf('TCPRoute', ['red/p', 'blue/p'], fc.record({ parentRefs, rules: plainRules })),
  editsOf('UDPRoute', ['red/p'], fc.record({ parentRefs, rules: plainRules })),
  editsOf('ReferenceGrant', ['red/grant', 'blue/grant'], grant, 3),
  editsOf('BackendTLSPolicy', ['red/p', 'red/q'], backendTls),
  editsOf(
    'GatewayClass',
    ['later'],
    pick({ controllerName: CONTROLLER_NAME }, { controllerName: 'other.test/gateway' }),
  ),
  otherEdits('configMaps', ['red/ca', 'blue/ca'], { data: { 'ca.crt': authority('staff').cert } }, { data: {} }),
  otherEdits('namespaces', ['red', 'blue'], { labels: { team: 'web' } }, { labels: {} }),
);
