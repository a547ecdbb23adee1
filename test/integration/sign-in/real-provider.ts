// The `oidc-provider` package on loopback, with its own pages for signing in and out.
import { once } from 'node:events';
import http from 'node:http';
import Provider from 'oidc-provider';
import { LOOPBACK } from '../../rig/loopback.ts';
import { CLIENT_ID, CLIENT_SECRET } from '../../rig/tokens.ts';

export interface RealProvider {
  issuer: string;
  /** The `grant_type` of each request that has got tokens. */
  grants: string[];
  close(): void;
}

/** The access token of a sign-in lasts two seconds, and a refreshed one an hour. */
export async function startRealProvider(port: number, callback: URL): Promise<RealProvider> {
  const issuer = `http://${LOOPBACK}:${port}`;
  const client = {
    client_id: CLIENT_ID,
    client_secret: CLIENT_SECRET,
    grant_types: ['authorization_code', 'refresh_token'],
    redirect_uris: [callback.href],
    post_logout_redirect_uris: [`${callback.origin}/`],
  };
  const provider = new Provider(issuer, {
    clients: [client],
    claims: { openid: ['sub'], profile: ['groups'] },
    conformIdTokenClaims: false,
    findAccount: (_, sub: string) => ({
      accountId: sub,
      claims: () => ({ sub, groups: sub === 'ada' ? ['staff', 'ops'] : [] }),
    }),
    issueRefreshToken: () => true,
    pkce: { required: () => true },
    ttl: { AccessToken: ({ oidc }) => (oidc.params.grant_type === 'refresh_token' ? 3600 : 2) },
  });
  const grants: string[] = [];
  provider.on('grant.success', ({ oidc }) => grants.push(oidc.params.grant_type));
  const server = http.createServer(provider.callback());
  await once(server.listen(port, LOOPBACK), 'listening');
  const close = (): void => {
    server.close();
    server.closeAllConnections();
  };
  return { issuer, grants, close };
}
