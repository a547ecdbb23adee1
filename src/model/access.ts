import type { Backend } from './backend.ts';
import type { HeaderEdit } from './headers.ts';
import type { IdentityChecks } from './identity.ts';
import type { Text } from './text.ts';

export interface Cidr {
  address: string;
  prefixLength: number;
}

/** The first rule that holds the client's address decides. */
export interface AddressRule {
  allow: boolean;
  ranges: Cidr[] | 'all';
}

export interface PasswordFile {
  /** It outlives an edit of the file. */
  id: string;
  /** It changes with the lines, and tells nothing about them to someone who cannot read their Secret. */
  version: string;
  /** Lines of `user:hash`. Never to be shown. */
  lines: string;
}

export interface BasicAuth {
  realm: string;
  passwordFile: PasswordFile;
}

export interface ExternalAuth {
  /** For people to read. */
  url: string;
  backend: Backend;
  method: string;
  /** The Host of the subrequest. */
  authority: Text;
  uri: Text;
  /** Applied to a copy of the client's headers. */
  headers: HeaderEdit[];
  /** Relay the service's cookies on every status, not only on successes and redirects. */
  alwaysSetCookies: boolean;
  /** With it, the route learns only these headers of the answer, and its cookies. */
  exposes?: string[];
  cache?: { key: Text; secondsByStatus: Record<string, number> };
}

/** The checks of who the client is. */
export interface Login {
  basic?: BasicAuth;
  external?: ExternalAuth;
  /** Where a 401 is redirected to. */
  signIn?: Text;
}

/** The checks that a request must pass: addresses, then `oidc` and `jwt`, then `otherLogins`, then its own login. */
export interface Access extends Login, IdentityChecks {
  /** Refused whatever `anyOf` says. */
  blocked?: Cidr[];
  /** All others are refused, whatever `anyOf` says. */
  confinedTo?: Cidr[];
  /** Those of other owners. Each must be passed whole, whatever `anyOf` says. */
  otherLogins?: Login[];
  addresses?: AddressRule[];
  /** One of `addresses`, `basic` and `external` is enough. An address then passes only by a rule that allows it. */
  anyOf?: true;
}

export function loginsOf(access: Access | undefined): Login[] {
  return access ? [...(access.otherLogins ?? []), access] : [];
}

/** Token buckets for each client address, shared by the routes of a host that have the same key. */
export interface RateLimit {
  key: string;
  buckets: { requests: number; perSeconds: number; burst: number }[];
  exempt: Cidr[];
  status: number;
  /** The limits that it is made of, if several. Each is shared by its own key, so adding one never resets another. */
  joins?: KeyedBuckets[];
}

export type KeyedBuckets = Pick<RateLimit, 'key' | 'buckets'>;

export const keyedBucketsOf = (limit: RateLimit): KeyedBuckets[] => limit.joins ?? [limit];

export function checksAddress(access: Access | undefined): access is Access {
  return (access?.blocked ?? access?.confinedTo ?? access?.addresses) !== undefined;
}
