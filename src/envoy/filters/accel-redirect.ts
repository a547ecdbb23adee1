import { overwrite } from '../api/headers.ts';
import { matches, responseHeaderInput, when } from '../api/matchers.ts';
import { pack } from '../api/pack.ts';
import { INTERNAL } from '../internal-headers.ts';
import { METADATA } from '../names.ts';
import type { Filter } from './filter.ts';
import { restarting } from './restart.ts';

// A backend's X-Accel-Redirect names the path whose answer the client is to get. The response cannot be read from
// here, so envoy/odd-answer.lua has marked it and left the rest in metadata.

const left = (key: string): string => `%DYNAMIC_METADATA(${METADATA}:${key})%`;

export const accelRedirect: Filter = {
  name: 'accel-redirect',
  config({ http }) {
    if (!http.obeysAccelHeaders) return undefined;
    return pack('envoy.extensions.filters.http.custom_response.v3.CustomResponse', {
      custom_response_matcher: when(
        matches(responseHeaderInput(INTERNAL.restart), 'asked'),
        restarting(
          left('target'),
          overwrite(INTERNAL.carried, left('carried')),
          overwrite(INTERNAL.uri, left('firstUri')),
        ),
      ),
    });
  },
};
