import type { ConfigSource } from './api/generated.ts';

// The names by which the parts of the configuration find each other. The Lua in envoy/ spells some of them too.

/** The namespace of Portico's metadata, on streams, routes and clusters. */
export const METADATA = 'portico';

/** On clusters: what the logs need to know of a backend. */
export const BACKEND_METADATA = 'backend';

/** On routes and streams: why the proxy answers with an error. */
export const FAILURE_METADATA = 'failure';

/** On routes: that the answer has a body of its own, which no page must replace. */
export const REPLY_METADATA = 'reply';

/** On routes: that the fleet's Strict-Transport-Security is not for them. */
export const HSTS_METADATA = 'hsts';

/** Routes are named after their backend, or thus if they stay out of the access log. No name is empty. */
export const UNLOGGED_ROUTE = 'unlogged';

/** A space keeps it apart from every backend's id. */
export const SIDECAR_CLUSTER = 'portico sidecar';

export const ADS: ConfigSource = { ads: {}, resource_api_version: 'V3', initial_fetch_timeout: '0s' };

export function certificateSecret(id: string): string {
  return `certificate ${id}`;
}

/** Of a password file's secret, and of its cluster. */
export function passwordsName(id: string): string {
  return `passwords ${id}`;
}

export function firewallCluster(id: string): string {
  return `firewall ${id}`;
}

export function oidcHolderName(policy: string): string {
  return `oidc holder ${policy}`;
}

export function oidcSecretNames(policy: string): { clientSecret: string; cookieKey: string } {
  return { clientSecret: `oidc client ${policy}`, cookieKey: `oidc cookies ${policy}` };
}

export function caSecret(id: string): string {
  return `ca ${id}`;
}

/** What the name of each filter chain that asks for this CA's certificates begins with. */
export function caChainPrefix(id: string): string {
  return `${caSecret(id)} `;
}

/** What the name of each filter chain holds whose handshake has this id. */
export function handshakeMark(id: string): string {
  return ` for ${id};`;
}
