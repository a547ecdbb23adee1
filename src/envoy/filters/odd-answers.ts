import type { HttpSettings } from '../../model/http-settings.ts';
import { POD_UNREACHED } from '../../support/spool.ts';
import { COMPOSITE } from '../api/filters.ts';
import type { HttpFilter, XdsPredicate } from '../api/generated.ts';
import { settingHeader } from '../api/headers.ts';
import { ANYTHING, executeAll, isPresent, matches, responseHeaderInput, when } from '../api/matchers.ts';
import { extension, pack } from '../api/pack.ts';
import { INTERNAL } from '../internal-headers.ts';
import { luaFilter } from './lua.ts';

/** Envoy joins these with a comma if they are sent twice. */
const JOINED = ['location', 'content-type'];
const ACCEL_HEADERS = ['redirect', 'buffering', 'charset', 'expires', 'limit-rate'].map((name) => `x-accel-${name}`);

const IS_BODILESS_ERROR: XdsPredicate = {
  and_matcher: {
    predicate: [matches(responseHeaderInput('content-length'), '0'), matches(responseHeaderInput(':status'), '[45]..')],
  },
};

/** Lua cannot read the request once the answer has come. */
const NOTE_URI = pack('envoy.extensions.filters.http.header_mutation.v3.HeaderMutation', {
  mutations: { response_mutations: [settingHeader(INTERNAL.uri, '%REQ(:path)%')] },
});

/** Among the router's filters. It runs envoy/odd-answer.lua, but only for an answer that needs it. */
export function oddAnswers({ obeysAccelHeaders, dropsRepeatedHeaders }: HttpSettings): HttpFilter {
  const hidden = obeysAccelHeaders ? ACCEL_HEADERS : [];
  const settings = { followsRedirects: obeysAccelHeaders, hidden, unreached: POD_UNREACHED, dropsRepeatedHeaders };
  const joined = dropsRepeatedHeaders ? JOINED : [];
  const predicate = [
    IS_BODILESS_ERROR,
    ...joined.map((name) => matches(responseHeaderInput(name), `${ANYTHING},${ANYTHING}`)),
    ...[...hidden, POD_UNREACHED.name].map((name) => isPresent(responseHeaderInput(name))),
  ];
  const matcher = when(
    { or_matcher: { predicate } },
    // An answer passes them from last to first.
    executeAll('odd-answer', {
      lua: luaFilter('odd-answer', settings),
      note: NOTE_URI,
    }),
  );
  return extension('odd-answers', COMPOSITE, { matcher });
}
