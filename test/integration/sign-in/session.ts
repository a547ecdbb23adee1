// Signs in at a `MockProvider` as a browser would.
import assert from 'node:assert/strict';
import type { Response } from '../../rig/client.ts';
import { CLIENT_ID, CLIENT_SECRET, type Issuer } from '../../rig/tokens.ts';
import { until } from '../../rig/wait.ts';

type Ask = (request: { path: string; headers?: Record<string, string> }) => Promise<Response>;

export const clientSecretObject = (name = 'client', stringData: object = { 'client-secret': CLIENT_SECRET }) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name, namespace: 'default' },
  stringData,
});

export const oidcAt = ({ name }: Pick<Issuer, 'name'>, more: object = {}) => ({
  oidc: { provider: { issuer: name }, clientID: CLIENT_ID, clientSecret: { name: 'client' }, ...more },
});

/** As a Cookie header. */
export function cookiesOf({ headers }: Response): string {
  const pairs = (headers['set-cookie'] ?? []).map((cookie) => cookie.split(';')[0]);
  return pairs.filter((pair) => !pair.endsWith('=deleted')).join('; ');
}

/** Waits for the redirect to the provider, which may not have been discovered yet. */
export async function beginSignIn(ask: Ask, path: string): Promise<{ query: URLSearchParams; cookie: string }> {
  const redirect = await until(20_000, async () => {
    const response = await ask({ path });
    assert.equal(response.status, 302);
    return response;
  });
  return { query: new URL(redirect.headers.location).searchParams, cookie: cookiesOf(redirect) };
}

export async function callBack(
  ask: Ask,
  path = '/',
  claims: object = {},
  editState = (state: string) => state,
): Promise<Response> {
  const { query, cookie } = await beginSignIn(ask, path);
  const answer = new URLSearchParams({ code: JSON.stringify(claims), state: editState(query.get('state')) });
  return ask({ path: `${new URL(query.get('redirect_uri')).pathname}?${answer}`, headers: { cookie } });
}

/** Returns what a request with the session has. */
export async function signIn(ask: Ask, path = '/', claims: object = {}): Promise<{ headers: { cookie: string } }> {
  const response = await callBack(ask, path, claims);
  assert.equal(response.status, 302, response.body);
  return { headers: { cookie: cookiesOf(response) } };
}
