import type { BasicAuth } from '../../model/access.ts';
import { passwordsName, SIDECAR_CLUSTER } from '../names.ts';

/** What envoy/policy/basic-auth.lua reads. */
export function passwordSettings({ realm, passwordFile: { id, version } }: BasicAuth): object {
  return { cluster: SIDECAR_CLUSTER, realm, fileCluster: passwordsName(id), fileVersion: version };
}

/**
 * A connection that was opened under Portico 0.1.0 keeps that release's script, which cannot fetch a password file.
 * It is given the file's cluster as an auth service. If the route has a real one, it is given a file without users.
 */
export function settingsForFirstScript({ realm, passwordFile }: BasicAuth, hasAuthService: boolean): object {
  if (hasAuthService) return { basic: { realm, passwords: '' } };
  const headers = [
    { action: 'remove', name: 'x-hash' },
    { action: 'remove', name: 'x-client' },
    // Envoy would turn the 401 for a gRPC request into a 200.
    { action: 'remove', name: 'content-type' },
    { action: 'set', name: 'x-realm', value: [realm] },
  ];
  const cluster = passwordsName(passwordFile.id);
  return { external: { isStandIn: true, cluster, method: 'GET', authority: ['localhost'], uri: ['/verify'], headers } };
}
