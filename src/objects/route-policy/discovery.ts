// What a RoutePolicy asks an OpenID provider, and what comes of it.

/** Under the names that a policy's `oidc.provider` has for them. */
export interface ProviderEndpoints {
  issuer: string;
  authorizationEndpoint: string;
  tokenEndpoint: string;
  endSessionEndpoint?: string;
  jwksURI?: string;
}

export interface DiscoveryRequest {
  /** Each policy asks for itself, so that none can spoil another's answer. */
  policy: string;
  issuer: string;
  /** An IP address, or the name to look up for the issuer's host. */
  address: string;
  /** In PEM. Without it, the public CAs are trusted. */
  ca?: string;
}

/** A tenant chooses the address and reads the failure. So that tells nothing of what answered, or whether anything did. */
export type DiscoveryFailure = 'pending' | 'noDocument' | 'otherIssuer';

export type Discovery = { endpoints: ProviderEndpoints } | { failure: DiscoveryFailure };

export const discoveryKey = (request: DiscoveryRequest): string => JSON.stringify(request);

export const discoveryRequestIn = (key: string): DiscoveryRequest => JSON.parse(key);

export const discoveryUrlOf = (issuer: string): string =>
  `${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`;
