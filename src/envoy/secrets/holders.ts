import type { CommonTlsContext, Listener } from '../api/generated.ts';
import { extension } from '../api/pack.ts';
import { ADS, caSecret, certificateSecret } from '../names.ts';
import { TLS } from './tls.ts';

// Filter chains that no connection gets, whose one job is to make Envoy ask for a secret. xds/chains.ts says why.

function holderOf(secret: string, common_tls_context: CommonTlsContext): Listener {
  const transport_socket = extension('tls', `${TLS}.DownstreamTlsContext`, { common_tls_context });
  return { filter_chains: [{ name: `holder of ${secret}`, transport_socket }] };
}

function presenting(id: string): CommonTlsContext {
  return { tls_certificate_sds_secret_configs: [{ name: certificateSecret(id), sds_config: ADS }] };
}

export function certificateHolder(id: string): Listener {
  return holderOf(certificateSecret(id), presenting(id));
}

/** A TLS socket must have a certificate, so it is given one that the fleet has. */
export function caHolder(id: string, certificate: string): Listener {
  const name = caSecret(id);
  const validation_context_sds_secret_config = { name, sds_config: ADS };
  return holderOf(name, { ...presenting(certificate), validation_context_sds_secret_config });
}
