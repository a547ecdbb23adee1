import type { HttpFilter } from '../api/generated.ts';
import { extension } from '../api/pack.ts';
import { ADS } from '../names.ts';

/** For a cluster, which then asks for the secret, waits for it, and puts it into its requests. */
export function injectorOf(secret: string, header?: string): HttpFilter {
  const credential = extension('secret', 'envoy.extensions.http.injected_credentials.generic.v3.Generic', {
    credential: { name: secret, sds_config: ADS },
    header,
  });
  return extension('inject', 'envoy.extensions.filters.http.credential_injector.v3.CredentialInjector', { credential });
}
