// Secrets, Services and EndpointSlices of the largest size, each with an Ingress that uses it as often as it can.
import { selfSigned } from '../../rig/certificates.ts';
import { type Tenant, times } from './worst-cases.ts';

const MEGABYTE = 1_000_000;
const { cert, key } = selfSigned(['a.test']);
const FULL_BUNDLE = cert.repeat(MEGABYTE / cert.length);
const MANY_PATHS = times(2000, (index) => `/p${index}`);
const MANY_HOSTS = ['a.test', ...times(1999, (index) => `h${index}.test`)];

function withSecret(data: Record<string, string>, ingress: Tenant['ingress']): Tenant {
  return { ingress, prepare: (world) => world.secret('default/large', data) };
}

const TO_PODS = { paths: MANY_PATHS, annotations: { 'backend-protocol': 'HTTPS', 'proxy-ssl-secret': 'large' } };
const FROM_CLIENTS = { hosts: MANY_HOSTS, annotations: { 'auth-tls-secret': 'large' } };
const DAMAGED = '-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n';

export const LARGE_REFERENCES = {
  'a chain of a megabyte': withSecret({ 'tls.crt': FULL_BUNDLE, 'tls.key': key }, { tls: 'large' }),
  'a CA bundle of a megabyte': withSecret({ 'ca.crt': FULL_BUNDLE }, TO_PODS),
  'a CA bundle at the limit': withSecret({ 'ca.crt': cert.repeat(250) }, TO_PODS),
  'a CA bundle that ends damaged': withSecret({ 'ca.crt': cert.repeat(249) + DAMAGED }, TO_PODS),
  'a megabyte of PEM markers': withSecret({ 'ca.crt': '-----BEGIN CERTIFICATE-----'.repeat(37_000) }, FROM_CLIENTS),
  'a revocation list of a megabyte': withSecret(
    { 'ca.crt': cert, 'ca.crl': `-----BEGIN X509 CRL-----${'A'.repeat(MEGABYTE)}` },
    FROM_CLIENTS,
  ),
  'a Service of 20,000 ports': {
    ingress: {
      paths: times(2000, (index) => ({ path: `/p${index}`, service: 'wide', port: 19_000 + index })),
      annotations: { 'limit-rps': 1 },
    },
    prepare(world) {
      const ports = times(20_000, (index) => ({ name: `p${index}`, port: index + 1 }));
      const metadata = { name: 'wide', labels: { 'kubernetes.io/service-name': 'wide' } };
      const endpoints = times(1000, (index) => ({ addresses: [`10.1.${index >> 8}.${index & 255}`] }));
      world.apply(
        { apiVersion: 'v1', kind: 'Service', metadata, spec: { ports } },
        { apiVersion: 'discovery.k8s.io/v1', kind: 'EndpointSlice', metadata, addressType: 'IPv4', ports, endpoints },
      );
    },
  },
  '3,000 missing Services': {
    ingress: { paths: times(3000, (index) => ({ path: index < 2999 ? `/p${index}` : '/', service: `s${index}` })) },
  },
  '20,000 unknown annotations': {
    ingress: { annotations: Object.fromEntries(times(20_000, (index) => [`nginx.org/${index}`, ''])) },
  },
  '100,000 unknown settings': {
    ingress: {},
    prepare: (world) => world.settings(Object.fromEntries(times(100_000, (index) => [`key-${index}`, '']))),
  },
  '100,000 TCP services': {
    ingress: {},
    prepare(world) {
      world.configMap('default/tcp', Object.fromEntries(times(100_000, (index) => [index, 'default/app:80'])));
    },
  },
} satisfies Record<string, Tenant>;
