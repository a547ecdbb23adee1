import type { Host } from '../../model/host.ts';
import { mutatingRequest } from '../api/filters.ts';
import type { HeaderValueOption, VirtualHost, XdsOnMatch } from '../api/generated.ts';
import { overwrite, settingHeader } from '../api/headers.ts';
import { extension, pack } from '../api/pack.ts';
import { celFormat, celString } from '../formats/cel.ts';
import { CLIENT_ADDRESS } from '../formats/facts.ts';
import type { FormatStage } from '../formats/formats.ts';
import { connectionHeaders } from '../http/arrival.ts';
import { INTERNAL } from '../internal-headers.ts';
import { METADATA } from '../names.ts';
import type { Filter } from './filter.ts';
import { luaFilter } from './lua.ts';

// A response can be replaced by what the same host answers for another path. Envoy starts the request again, with the
// headers as the backend got them. It is first sent to a scope that turns on envoy/restart.lua, which puts back what
// routes and guards need, and then finds its route like any other.

/** No Host has a space, so no client can ask for this scope. */
export const RESTART_SCOPE = 'started again';

/** Envoy wants a route there, though no request stays on it. */
export const RESTART_HOST: VirtualHost = {
  routes: [{ name: '-', match: { prefix: '/' }, direct_response: { status: 500 } }],
};

/** Envoy parses the new URL, and gives up on a Host with an underscore. So the real one is put back afterwards. */
export const STAND_IN_URL = { host_redirect: 'started-again.invalid', path_redirect: '/' };

const partOfUri = (regex: string): string =>
  celFormat(`re.extract(request.headers[${celString(INTERNAL.uri)}],${celString(regex)},${celString('\\1')})`);

/** For a request that the router has not seen. Its URL is the stand-in by the time formats are filled in. */
export const BEFORE_ROUTER: FormatStage = {
  hasChanged: (header) => header === ':path',
  moved: {
    authority: '%REQ(x-forwarded-host)%',
    uri: `%REQ(${INTERNAL.uri})%`,
    path: partOfUri('^([^?]*)'),
    query: partOfUri('\\?(.*)'),
  },
};

/** The `@name`s that a host's routes take. A request for another would pass for a new one, and be repeated. */
export function namedLocationsOf({ routes }: Host): { locations: string } | undefined {
  const names = routes.flatMap(({ when }) =>
    when.flatMap((condition) =>
      'subject' in condition && condition.subject.fact === 'restart' && 'equals' in condition.test
        ? condition.test.equals
        : [],
    ),
  );
  return names.length > 0 ? { locations: [...new Set(names)].join(' ') } : undefined;
}

const KEPT: readonly HeaderValueOption[] = [
  overwrite(INTERNAL.scope, RESTART_SCOPE),
  overwrite(INTERNAL.client, CLIENT_ADDRESS),
  overwrite(INTERNAL.method, '%REQ(:method)%'),
  overwrite(INTERNAL.bodyBytes, '%BYTES_RECEIVED%'),
  // The route may have rewritten the Host, and must not be able to choose another.
  overwrite(INTERNAL.routeHost, celFormat('xds.virtual_host_name')),
  overwrite(INTERNAL.locations, `%METADATA(VIRTUAL_HOST:${METADATA}:locations)%`),
  overwrite(INTERNAL.sentHost, `%DYNAMIC_METADATA(${METADATA}:authority)%`),
  overwrite(INTERNAL.kept, `%DYNAMIC_METADATA(${METADATA}:tested)%`),
  overwrite('authorization', `%DYNAMIC_METADATA(${METADATA}:authorization)%`),
];

/** `target` is a format for a path with its query, or for `@` and a name. */
export function restarting(target: string, ...more: HeaderValueOption[]): XdsOnMatch {
  return {
    action: extension('restart', 'envoy.extensions.http.custom_response.redirect_policy.v3.RedirectPolicy', {
      redirect_action: { ...STAND_IN_URL, strip_query: true },
      request_headers_to_add: [...KEPT, overwrite(INTERNAL.restart, target), ...more],
    }),
  };
}

const MUTATION = 'envoy.extensions.filters.http.header_mutation.v3';

const BUFFER = 'envoy.extensions.filters.http.buffer.v3';

/** Lua can read the body that Envoy has kept only once the limit is raised. No kept body is this large. */
const KEPT_BODY = { max_request_bytes: 2 ** 25 };

export const restartSteps: readonly Filter[] = [
  { name: 'restart-body', isOff: true, config: () => pack(`${BUFFER}.Buffer`, KEPT_BODY) },
  {
    name: 'restart-connection',
    isOff: true,
    config: (arrival) => mutatingRequest([...connectionHeaders(arrival), settingHeader(INTERNAL.hasNewerFilters, '1')]),
  },
  { name: 'restart', isOff: true, config: () => luaFilter('restart') },
];

/** Whatever a scope says to a filter turns it on. */
export const RESTART_STEPS_ON = {
  'restart-body': pack(`${BUFFER}.BufferPerRoute`, { buffer: KEPT_BODY }),
  'restart-connection': pack(`${MUTATION}.HeaderMutationPerRoute`, {}),
  restart: pack('envoy.extensions.filters.http.lua.v3.LuaPerRoute', {}),
};
