// Serves a case's Ingresses as what `portico convert` makes of them, on the shared Gateway.
import assert from 'node:assert/strict';
import type { HostVerdict } from '../../src/answers/convert/conversion.ts';
import { GATEWAY_SCHEMAS } from '../../src/objects/gateway-api/schemas.ts';
import { apply, get, type Manifest, pathOf, remove } from './api.ts';
import { BARRIER } from './barrier.ts';
import type { Substitute } from './case.ts';
import type { CaseSpec } from './case-spec.ts';
import type { CaseWorld } from './case-world.ts';
import { send } from './client.ts';
import { convert } from './conversion.ts';
import { CLIENT } from './network.ts';
import { until } from './wait.ts';

export const SHARED_GATEWAY = 'default/shared';

const FLAGS = [
  `--gateway=${SHARED_GATEWAY}`,
  '--ingress-class=nginx',
  '--controller-class=k8s.io/ingress-nginx',
  '--configmap=default/ingress-config',
  '--enable-ssl-passthrough',
];
const GATEWAY_API = 'gateway.networking.k8s.io';
const BESIDES_INGRESSES = [
  { apiVersion: 'v1', kind: 'Service' },
  { apiVersion: 'v1', kind: 'Secret' },
  { apiVersion: 'v1', kind: 'ConfigMap' },
  { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice' },
];

/** The rig's CRDs have no schemas, so the defaults are filled in here. */
export function applyWithDefaults(object): Promise<Manifest> {
  return apply({ ...object, spec: (GATEWAY_SCHEMAS[object.kind]?.parse(object) ?? object).spec });
}

async function listed(type, namespace?: string): Promise<Manifest[]> {
  const { items } = await get({ ...type, metadata: { namespace } });
  return items.map((item) => ({ ...type, ...item }));
}

let barriers = 0;

/** Changes to one kind arrive in order. So this route needs an object of every kind to be served. */
async function gatewayBarrier(namespace: string, world: CaseWorld): Promise<void> {
  const name = `gateway-${BARRIER}-${barriers++}`;
  const objectOf = (kind: string, spec: object, inNamespace = namespace) => ({
    apiVersion: kind === 'RoutePolicy' ? 'portico.dev/v1alpha1' : `${GATEWAY_API}/v1`,
    kind,
    metadata: { name, namespace: inNamespace },
    spec,
  });
  const listeners = [{ name: 'http', protocol: 'HTTP', port: 80, hostname: `${name}.test` }];
  const from = [{ group: GATEWAY_API, kind: 'HTTPRoute', namespace }];
  const rule = {
    filters: [{ type: 'ExtensionRef', extensionRef: { group: 'portico.dev', kind: 'RoutePolicy', name } }],
    backendRefs: [{ name: BARRIER, namespace: 'default', port: 80 }],
  };
  const objects = [
    objectOf('ListenerSet', { parentRef: { name: 'shared', namespace: 'default' }, listeners }),
    objectOf('ReferenceGrant', { from, to: [{ group: '', kind: 'Service', name: BARRIER }] }, 'default'),
    objectOf('RoutePolicy', { timeouts: { readIdle: '60s' } }),
    objectOf('HTTPRoute', { parentRefs: [{ kind: 'ListenerSet', name }], rules: [rule] }),
  ];
  await Promise.all(objects.map(applyWithDefaults));
  const proxyProtocol =
    String(world.settings.config?.['use-proxy-protocol']) === 'true' ? { client: CLIENT } : undefined;
  const isServed = async () =>
    assert.equal((await send({ url: `http://${name}.test/`, proxyProtocol })).seen?.backend, BARRIER);
  await until(20_000, isServed, 25).finally(() => Promise.all(objects.map(remove)));
}

export class ConvertedIngresses implements Substitute {
  /** Of every conversion so far. */
  readonly verdicts: HostVerdict[] = [];
  #applied: Manifest[] = [];

  async serve(world: CaseWorld): Promise<void> {
    const lists = world.namespaces.flatMap((namespace) => BESIDES_INGRESSES.map((type) => listed(type, namespace)));
    const classes = listed({ apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass' });
    const others = (await Promise.all([...lists, classes])).flat();
    const { objects, hosts } =
      world.ingresses.length > 0 ? await convert([...world.ingresses, ...others], FLAGS) : { objects: [], hosts: [] };
    this.verdicts.push(...hosts);
    // A host that stays with its Ingress is not served here, which fails its case.
    const paths = new Set(objects.map(pathOf));
    await Promise.all(this.#applied.filter((object) => !paths.has(pathOf(object))).map(remove));
    this.#applied = objects.filter(({ kind }) => kind !== 'Gateway');
    for (const object of objects) await applyWithDefaults(object);
    for (const policy of objects.filter(({ kind }) => kind === 'BackendTLSPolicy')) {
      await until(20_000, async () => assert.ok((await get(policy)).status));
    }
    await gatewayBarrier(String(world.namespaces[1]), world);
  }

  async withdraw(): Promise<void> {
    await Promise.all(this.#applied.map(remove));
  }
}

/** Without what is expected of an Ingress's events and status, and of the log, which names routes differently. */
export function requestsOf(spec: CaseSpec): CaseSpec {
  const steps = spec.steps.flatMap((step) => {
    if (!('expect' in step)) return [step];
    if (!('request' in step || 'datagram' in step)) return [];
    const { log, noLog, ...expect } = step.expect;
    return [{ ...step, expect }];
  });
  return { ...spec, steps };
}
