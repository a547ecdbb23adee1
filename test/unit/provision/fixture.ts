import type { WantedInfrastructure } from '../../../src/gateway/infrastructure.ts';
import { gatewayManifests } from '../../../src/provision/manifests.ts';
import type { GatewayTemplate } from '../../../src/provision/template.ts';

export const TEMPLATE: GatewayTemplate = {
  installation: 'portico.portico',
  defaults: { replicas: 1, serviceType: 'LoadBalancer' },
  concurrencyFollowsCpu: true,
  serviceAnnotations: {},
  pod: {
    metadata: { labels: { 'app.kubernetes.io/component': 'gateway' }, annotations: {} },
    spec: {
      containers: [{ name: 'envoy', args: ['--concurrency', '2'] }],
      volumes: [{ name: 'portico-tls', secret: { secretName: 'main' } }],
      topologySpreadConstraints: [{ topologyKey: 'zone', maxSkew: 1, whenUnsatisfiable: 'ScheduleAnyway' }],
    },
  },
};

export const wantedWith = (more: Partial<WantedInfrastructure> = {}): WantedInfrastructure => ({
  namespace: 'shop',
  name: 'edge',
  className: 'portico',
  labels: {},
  annotations: {},
  addresses: [],
  ports: [{ name: 'tcp-80', port: 80, protocol: 'TCP' }],
  parameters: [],
  isFrozen: false,
  ...more,
});

export const manifestsWith = (more: Partial<WantedInfrastructure> = {}) =>
  gatewayManifests(TEMPLATE, wantedWith(more), 'uid-1');
