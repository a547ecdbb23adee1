// TLS that nginx accepts and Envoy does not. A pod's certificate is seldom in view, so mostly the risk is only named.
import { X509Certificate } from 'node:crypto';
import { referenceKey } from '../../ingress/options/object-references.ts';
import { fieldOf, given } from '../../ingress/options/values.ts';
import { splitKey } from '../../objects/keys.ts';
import type { Objects } from '../../objects/objects.ts';
import { certificateDetails } from '../../references/certificates/details.ts';
import { pemBlocks } from '../../references/certificates/pem.ts';
import type { Finding } from './report.ts';
import { optionNamed, type WrittenOptions } from './written.ts';

interface SeenCertificate {
  secret: string;
  /** Its SANs and its CN. */
  names: string[];
  hasOnlyCommonName: boolean;
  maySign: boolean;
}

function certificateIn(secret: string, text = ''): SeenCertificate[] {
  try {
    const certificate = new X509Certificate(pemBlocks(text, /^CERTIFICATE$/)[0] ?? '');
    const { subject, subjectAltName = '' } = certificate;
    const names = [...`${subject}\n${subjectAltName}`.matchAll(/(?:^CN=|DNS:)([^\s,]+)/gm)];
    return [
      {
        secret,
        names: names.map(([, name = '']) => name.toLowerCase()),
        hasOnlyCommonName: !subjectAltName.includes('DNS:'),
        maySign: certificateDetails(certificate).maySign,
      },
    ];
  } catch {
    // What is no certificate shows no risk.
    return [];
  }
}

/** The certificates of the Secrets in view, by namespace. Each is read once, and only if it is asked for. */
export class SeenCertificates {
  readonly #secrets: Objects['secrets'];
  readonly #bySecret = new Map<string, SeenCertificate[]>();
  readonly #keysByNamespace = new Map<string, string[]>();

  constructor(secrets: Objects['secrets']) {
    this.#secrets = secrets;
    for (const [key] of secrets.entries()) {
      const keys = this.#keysByNamespace.get(splitKey(key)[0]) ?? [];
      keys.push(key);
      this.#keysByNamespace.set(splitKey(key)[0], keys);
    }
  }

  /** Reads `ca.crt` too, since a pod's self-signed certificate is often given there. */
  of(key: string): SeenCertificate[] {
    const data = this.#secrets.get(key)?.data ?? {};
    const seen = this.#bySecret.get(key) ?? ['tls.crt', 'ca.crt'].flatMap((name) => certificateIn(key, data[name]));
    this.#bySecret.set(key, seen);
    return seen;
  }

  in(namespace: string): SeenCertificate[] {
    return (this.#keysByNamespace.get(namespace) ?? []).flatMap((key) => this.of(key));
  }
}

/** The certificates that name a Service of the Ingress, or its `proxy-ssl-name`, and so are probably its pods'. */
function podCertificates(written: WrittenOptions, seen: SeenCertificates): SeenCertificate[] {
  if (!written.ingress) return [];
  const { namespace, values } = written.ingress.info;
  const services = written.ingress.hostRules.flatMap(({ paths }) => paths.map(({ backend }) => backend.service));
  const { clusterDomain } = written.translated.controller.options;
  const endings = ['', `.${namespace}`, `.${namespace}.svc`, `.${namespace}.svc.${clusterDomain}`];
  const names = new Set(services.flatMap((service) => endings.map((ending) => service + ending)));
  names.add(written.text('proxy-ssl-name').toLowerCase());
  const named = written.has('proxy-ssl-secret') ? seen.of(referenceKey(values, written.text('proxy-ssl-secret'))) : [];
  return [...named, ...seen.in(namespace)].filter((found) => found.names.some((name) => names.has(name)));
}

function fieldNamed({ values }: WrittenOptions, name: string): string {
  const option = optionNamed(name);
  return values && option ? fieldOf(values, option) : '';
}

function risk(field: string, shown: SeenCertificate | undefined, trait: string, fix: string): Finding {
  const outcome = 'Envoy refuses such a pod with 502, where nginx does not.';
  const common = { reason: 'BackendCertificate', field } as const;
  if (!shown) return { ...common, severity: 'notice', message: `See that no pod's certificate ${trait}. ${outcome}` };
  const message = `The Secret ${shown.secret} has a certificate for this backend that ${trait}. ${outcome}`;
  return { ...common, severity: 'warning', message, fix };
}

export function backendCertificateRisks(written: WrittenOptions, seen: SeenCertificates): Finding[] {
  if (written.ingress?.info.isCanary || !/^(https|grpcs)$/i.test(written.text('backend-protocol'))) return [];
  const certificates = podCertificates(written, seen);
  // With RSA key exchange the pod signs nothing.
  const signs = written.text('proxy-ssl-ciphers') !== 'kRSA' || /1\.3/.test(written.text('proxy-ssl-protocols'));
  const usageRisk = risk(
    fieldNamed(written, 'backend-protocol'),
    certificates.find(({ maySign }) => !maySign),
    'has a key usage without digitalSignature',
    'Issue it again with that usage, or see docs/differences.md.',
  );
  const risks = signs || !written.has('proxy-ssl-secret') ? [usageRisk] : [];
  if (!written.isOn('proxy-ssl-verify') || !written.has('proxy-ssl-secret')) return risks;
  const shown = certificates.find(({ hasOnlyCommonName }) => hasOnlyCommonName);
  const fix = 'Issue it again with the name as a SAN.';
  return [...risks, risk(fieldNamed(written, 'proxy-ssl-verify'), shown, 'has its name only as a CN', fix)];
}

/** The keys that are part of every filter chain. */
export const DRAINING_SETTINGS = [
  'ssl-protocols',
  'ssl-ciphers',
  'ssl-ecdh-curve',
  'ssl-session-tickets',
  'ssl-session-cache',
  'ssl-session-timeout',
  'use-http2',
];

export function drainingSettings(written: WrittenOptions): Finding[] {
  const isSet = (name: string): boolean => {
    const option = optionNamed(name);
    return Boolean(option && written.values && given(written.values, option) !== undefined);
  };
  return DRAINING_SETTINGS.filter(isSet).map((name) => ({
    severity: 'notice',
    reason: 'DrainsOnChange',
    field: fieldNamed(written, name),
    message: 'A later change to this closes every open TLS connection, WebSockets included, after an hour.',
  }));
}
