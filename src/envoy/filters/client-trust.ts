import type { ClientCa } from '../../model/certificate.ts';
import { shortHash } from '../../support/hash.ts';
import type { Filter } from './filter.ts';
import { idleLuaFilter, luaScript, runLua } from './lua.ts';

// Envoy checks a client's certificate once, in the handshake. So the name of the filter chain says what was trusted
// then, and envoy/client-trust.lua looks again at a connection whose chain is not the host's present one.

const SCRIPT = 'client-trust';

/** Up to so many CAs are named one by one, which shows that a later bundle has only added to them. */
const MAX_NAMED_CAS = 8;

/** `CA,CA,.../REVOCATIONS`, for the name of a filter chain. */
export function trustStampOf({ fingerprints, revoked, revocations = '' }: ClientCa): string {
  const cas = fingerprints.length > MAX_NAMED_CAS ? [shortHash(fingerprints.join())] : fingerprints;
  // A list that is signed anew with the same entries changes nothing.
  return `${cas.map((hash) => hash.slice(0, 16)).join()}/${shortHash(revoked?.join() ?? revocations)}`;
}

/** It has no default script, so only a host that asks for client certificates runs any. */
export const clientTrust: Filter = {
  name: SCRIPT,
  idleUnlessTold: true,
  sharedSwitch: 'seldom-used',
  config({ kind }) {
    if (kind === 'http') return undefined;
    const source_codes = { [SCRIPT]: luaScript(SCRIPT) };
    return idleLuaFilter(SCRIPT, source_codes);
  },
  forHost({ clientCa: ca }) {
    if (!ca) return undefined;
    const filter_context = {
      id: ca.id,
      stamp: trustStampOf(ca),
      issuers: ca.fingerprints.map((hash) => hash.slice(0, 32)).join(),
      revoked: ca.revoked && `,${ca.revoked.join()},`,
    };
    return runLua(SCRIPT, filter_context);
  },
};
