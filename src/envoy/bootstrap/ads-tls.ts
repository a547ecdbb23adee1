import { isIP } from 'node:net';
import { join } from 'node:path';
import type { SdsSecretConfig, Secret, TransportSocket } from '../api/generated.ts';
import { extension, pack } from '../api/pack.ts';
import { TLS } from '../secrets/tls.ts';

const IDENTITY = 'ads-identity';
const TRUST = 'ads-trust';

export interface AdsTls {
  /** Holds `ca.crt`, `tls.crt` and `tls.key`. Envoy reads them again when something is moved into it. */
  folder: string;
  /** The name that the controller's certificate must have. */
  serverName: string;
  /** Where the files of `adsSecretFiles` are put. */
  secretsFolder: string;
}

const pathOf = ({ secretsFolder }: AdsTls, name: string): string => join(secretsFolder, `${name}.json`);

/** By path. Envoy follows a certificate's files only if a file like these names them, and not the bootstrap. */
export function adsSecretFiles(tls: AdsTls): Map<string, object> {
  const { folder, serverName } = tls;
  const file = (name: string): { filename: string } => ({ filename: join(folder, name) });
  const watched_directory = { path: folder };
  const secrets: (Secret & { name: string })[] = [
    {
      name: IDENTITY,
      tls_certificate: { certificate_chain: file('tls.crt'), private_key: file('tls.key'), watched_directory },
    },
    {
      name: TRUST,
      validation_context: {
        trusted_ca: file('ca.crt'),
        match_typed_subject_alt_names: [
          { san_type: isIP(serverName) ? 'IP_ADDRESS' : 'DNS', matcher: { exact: serverName } },
        ],
        watched_directory,
      },
    },
  ];
  return new Map(secrets.map((secret) => [pathOf(tls, secret.name), { resources: [pack(`${TLS}.Secret`, secret)] }]));
}

export function adsSocket(tls: AdsTls): TransportSocket {
  const secret = (name: string): SdsSecretConfig => ({
    name,
    sds_config: { path_config_source: { path: pathOf(tls, name) }, resource_api_version: 'V3' },
  });
  return extension('tls', `${TLS}.UpstreamTlsContext`, {
    common_tls_context: {
      tls_params: { tls_minimum_protocol_version: 'TLSv1_3', tls_maximum_protocol_version: 'TLSv1_3' },
      alpn_protocols: ['h2'],
      tls_certificate_sds_secret_configs: [secret(IDENTITY)],
      validation_context_sds_secret_config: secret(TRUST),
    },
  });
}
