import { composite, mutatingRequest } from '../api/filters.ts';
import type { HeaderMutation, XdsPredicate } from '../api/generated.ts';
import { settingHeader } from '../api/headers.ts';
import { execute, executeAll, headerInput, matches, when } from '../api/matchers.ts';
import { pack } from '../api/pack.ts';
import { asSent, INTERNAL } from '../internal-headers.ts';
import type { Filter } from './filter.ts';
import { luaFilter } from './lua.ts';

// Envoy holds back all that follows the headers of an upgrade request until the backend has agreed, so that no second
// request can be smuggled in. That includes the request's own body, for which the backend waits. And if a backend
// answers a WebSocket request with 200, Envoy drops the answer's body. So the router is shown another request, and
// the Upgrade header is put back on the way to the backend.

export const RESTORE_UPGRADE: readonly HeaderMutation[] = [
  settingHeader('upgrade', `%REQ(${INTERNAL.upgrade})%`),
  settingHeader('transfer-encoding', `%REQ(${INTERNAL.framing})%`),
];

/** Envoy has by now removed an Upgrade header that asks for no upgrade. */
export const IS_UPGRADE: XdsPredicate = matches(headerInput('upgrade'), '.+');

const HAS_BODY: XdsPredicate = {
  or_matcher: {
    predicate: [
      matches(headerInput('content-length'), '0*[1-9]\\d*'),
      matches(headerInput(asSent('transfer-encoding')), '.+'),
    ],
  },
};

/** Under any other name, Envoy still holds back the client's bytes, but passes on the whole answer. */
const RENAME = mutatingRequest([settingHeader(INTERNAL.upgrade, '%REQ(upgrade)%'), settingHeader('upgrade', 'hidden')]);

/** The most that a client may send with an upgrade request that has a body. Lua needs some limit to refuse one. */
const MAX_BYTES = 4 * 1024 * 1024;
const LIMIT = pack('envoy.extensions.filters.http.body_size_limit.v3.BodySizeLimit', { max_request_bytes: MAX_BYTES });

export const upgrades: Filter = {
  name: 'upgrades',
  sharedSwitch: 'second-lookup',
  // An upgrade never finds its host at the first lookup. See http/arrival.ts.
  isIdleOn: () => true,
  config() {
    const withBody = {
      predicate: HAS_BODY,
      on_match: executeAll('upgrade-body', { gate: luaFilter('upgrade-body', { maxBytes: MAX_BYTES }), limit: LIMIT }),
    };
    const ofUpgrades = { matcher_list: { matchers: [withBody] }, on_no_match: execute('rename', RENAME) };
    return composite(when(IS_UPGRADE, { matcher: ofUpgrades }));
  },
};
