// Guards, by whom they let in.

import type { Access, ExternalAuth, Login, RateLimit } from '../../model/access.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import {
  type AddressSet,
  addressesExcept,
  addressesInBoth,
  addressSetOf,
  allowedBy,
  EVERY_ADDRESS,
  spellAddresses,
} from './address-sets.ts';
import { backendEffect } from './backend-effects.ts';
import { evenEdits, evenText, type Resolve } from './spelling.ts';

export interface Clients {
  /** All others get 403. */
  admitted: AddressSet;
  /** These need not pass the route's own login. */
  trusted: AddressSet;
}

export const clientsOf = oncePerObject((access: Access): Clients => {
  const { blocked, confinedTo, addresses, anyOf, basic, external } = access;
  const confined = confinedTo ? addressSetOf(confinedTo) : EVERY_ADDRESS;
  const unblocked = addressesExcept(confined, addressSetOf(blocked ?? []));
  if (!addresses) return { admitted: unblocked, trusted: [] };
  const listed = addressesInBoth(unblocked, allowedBy(addresses, !anyOf));
  return anyOf && (basic || external) ? { admitted: unblocked, trusted: listed } : { admitted: listed, trusted: [] };
});

const spellClients = oncePerObject(({ admitted, trusted }: Clients): object => {
  const admittedAddresses = spellAddresses(admitted);
  return {
    admittedAddresses: admittedAddresses === 'all' ? undefined : admittedAddresses,
    addressesThatNeedNoLogin: trusted.length > 0 ? spellAddresses(trusted) : undefined,
  };
});

function externalEffect(auth: ExternalAuth, resolve: Resolve): object {
  const { url, backend, authority, uri, headers, cache, ...asWritten } = auth;
  // The first part of the key only names the route.
  const key = cache && evenText(cache.key.slice(typeof cache.key[0] === 'string' ? 1 : 0), resolve);
  return {
    backend: backendEffect(backend),
    authority: evenText(authority, resolve),
    uri: evenText(uri, resolve),
    headers: evenEdits(headers, resolve),
    cache: cache && { ...cache, key },
    ...asWritten,
  };
}

function loginEffect({ basic, external, signIn, ...asWritten }: Login, resolve: Resolve): object {
  return {
    basicAuth: basic,
    externalAuth: external && externalEffect(external, resolve),
    signIn: signIn && evenText(signIn, resolve),
    ...asWritten,
  };
}

/** Its fields are all undefined if everyone is let in. */
export function accessEffect(access: Access, resolve: Resolve): object {
  const { blocked, confinedTo, addresses, anyOf, otherLogins = [], ...login } = access;
  return {
    ...spellClients(clientsOf(access)),
    otherLogins: otherLogins.length > 0 ? otherLogins.map((other) => loginEffect(other, resolve)) : undefined,
    ...loginEffect(login, resolve),
    eitherLoginIsEnough: login.basic && login.external && anyOf,
  };
}

export function admitsEveryone(access: Access): boolean {
  return Object.values(accessEffect(access, (variable) => variable)).every((part) => part === undefined);
}

/** Without its key. Which routes share their buckets shows only in the whole host. */
export function rateLimitEffect({ key, buckets, joins, exempt, ...asWritten }: RateLimit): object {
  return {
    buckets: buckets.toSorted((left, right) => left.perSeconds - right.perSeconds || left.requests - right.requests),
    joins: joins?.map((joined) => joined.buckets),
    exempt: exempt.length > 0 ? spellAddresses(addressSetOf(exempt)) : undefined,
    ...asWritten,
  };
}
