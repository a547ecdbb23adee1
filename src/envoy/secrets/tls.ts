import { isIP } from 'node:net';
import type { BackendSettings, BackendTls, KeyPair, TlsParameters, TlsVersion } from '../../model/backend.ts';
import type { ClientCa, ServedCertificate } from '../../model/certificate.ts';
import { CIPHER_SUITES } from '../../model/cipher-suites.ts';
import type { TlsSettings } from '../../model/port.ts';
import type { Termination } from '../../model/server-name.ts';
import { certificateIdsOf } from '../../model/server-name.ts';
import type { Draft } from '../../xds/resource.ts';
import type { TlsParameters as EnvoyParameters, Secret, TlsCertificate, TransportSocket } from '../api/generated.ts';
import { extension, seconds } from '../api/pack.ts';
import { ADS, caSecret, certificateSecret } from '../names.ts';

export const TLS = 'envoy.extensions.transport_sockets.tls.v3';

const VERSIONS = { '1.0': 'TLSv1_0', '1.1': 'TLSv1_1', '1.2': 'TLSv1_2', '1.3': 'TLSv1_3' } as const satisfies Record<
  TlsVersion,
  string
>;

/** Envoy's own list lacks P-384, which some clients and certificates insist on. */
const CURVES = ['X25519', 'P-256', 'P-384', 'P-521'];

/** Envoy's own list for checking a peer's signature lacks P-521 and Ed25519. */
const SIGNATURES = [
  ...['ecdsa_secp256r1_sha256', 'ecdsa_secp384r1_sha384', 'ecdsa_secp521r1_sha512', 'ed25519'],
  ...['rsa_pss_rsae_sha256', 'rsa_pss_rsae_sha384', 'rsa_pss_rsae_sha512'],
  ...['rsa_pkcs1_sha256', 'rsa_pkcs1_sha384', 'rsa_pkcs1_sha512', 'rsa_pkcs1_sha1'],
];

const MAX_CHAIN_LENGTH = 100;

function parametersOf(
  { minVersion, maxVersion, ciphers, curves = CURVES }: TlsParameters,
  checksPeer: boolean,
): EnvoyParameters {
  return {
    tls_minimum_protocol_version: VERSIONS[minVersion],
    tls_maximum_protocol_version: VERSIONS[maxVersion],
    cipher_suites: ciphers,
    ecdh_curves: curves,
    signature_algorithms: checksPeer ? SIGNATURES : undefined,
  };
}

/** The model's depth counts intermediate CAs. Envoy's also counts the peer's own certificate. */
const chainLength = (depth: number): number => Math.min(depth + 1, MAX_CHAIN_LENGTH);

function keyPairOf({ chain, key }: KeyPair): TlsCertificate {
  return { certificate_chain: { inline_string: chain }, private_key: { inline_string: key } };
}

export function certificateDraft(
  id: string,
  served: ServedCertificate,
  selfSigned: KeyPair | undefined,
): Draft | undefined {
  const name = certificateSecret(id);
  if (served !== 'self-signed') return { message: { name, tls_certificate: keyPairOf(served) } satisfies Secret };
  return selfSigned && { message: { name, tls_certificate: keyPairOf(selfSigned) } satisfies Secret, version: served };
}

export function caDraft({ id, certificates, revocations, depth, isRequired }: ClientCa): Draft {
  const message: Secret = {
    name: caSecret(id),
    validation_context: {
      trusted_ca: { inline_string: certificates },
      crl: revocations === undefined ? undefined : { inline_string: revocations },
      only_verify_leaf_cert_crl: true,
      max_verify_depth: chainLength(depth),
      trust_chain_verification: isRequired ? undefined : 'ACCEPT_UNTRUSTED',
    },
  };
  return { message };
}

export function serverSocket(handshake: Termination, settings: TlsSettings): TransportSocket {
  const { stream, clientCa, ciphers, versions, preferClientCiphers } = handshake;
  const httpVersions = settings.http2 ? ['h2', 'http/1.1'] : ['http/1.1'];
  return extension('tls', `${TLS}.DownstreamTlsContext`, {
    common_tls_context: {
      tls_params: parametersOf(
        { ...settings.parameters, ...versions, ciphers: ciphers ?? settings.parameters.ciphers },
        clientCa !== undefined,
      ),
      alpn_protocols: stream ? undefined : httpVersions,
      tls_certificate_sds_secret_configs: certificateIdsOf(handshake).map((id) => ({
        name: certificateSecret(id),
        sds_config: ADS,
      })),
      validation_context_sds_secret_config: clientCa && { name: caSecret(clientCa.id), sds_config: ADS },
    },
    require_client_certificate: clientCa && clientCa.isRequired === true,
    prefer_client_ciphers: preferClientCiphers,
    // A resumed session does not say whether its certificate was trusted.
    disable_stateful_session_resumption: clientCa !== undefined || !settings.sessionCache,
    disable_stateless_session_resumption: clientCa !== undefined || !settings.sessionTickets,
    session_timeout: settings.sessionSeconds === undefined ? undefined : seconds(settings.sessionSeconds),
  });
}

export function clientSocket(tls: BackendTls, protocol: BackendSettings['protocol']): TransportSocket {
  const { serverName, verify, identity, parameters = { minVersion: '1.2', maxVersion: '1.3' } } = tls;
  return extension('tls', `${TLS}.UpstreamTlsContext`, {
    sni: serverName,
    // IIS and Apache renegotiate to ask for a certificate on some paths. HTTP/2 forbids it.
    allow_renegotiation: protocol === 'http1' || undefined,
    common_tls_context: {
      tls_params: parametersOf({ ...parameters, ciphers: parameters.ciphers ?? [...CIPHER_SUITES] }, true),
      alpn_protocols: protocol === 'http2' ? ['h2'] : undefined,
      tls_certificates: identity && [keyPairOf(identity)],
      validation_context: verify && {
        trusted_ca: { inline_string: verify.ca },
        match_typed_subject_alt_names: verify.otherNames?.map(({ kind, value }) => ({
          san_type: kind === 'uri' ? 'URI' : 'DNS',
          matcher: { exact: value },
        })) ?? [{ san_type: isIP(verify.name) ? 'IP_ADDRESS' : 'DNS', matcher: { exact: verify.name } }],
      },
    },
  });
}
