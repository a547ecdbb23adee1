import { pack } from '../api/pack.ts';
import type { Filter } from './filter.ts';

const TYPE = 'envoy.extensions.filters.http.fault.v3.HTTPFault';

export const throttle: Filter = {
  name: 'throttle',
  idleUnlessTold: true,
  sharedSwitch: 'seldom-used',
  config: () => pack(TYPE, {}),
  forRoute({ route: { action } }) {
    const limit_kbps = action.kind === 'forward' ? action.responseKibPerSecond : undefined;
    if (limit_kbps === undefined) return undefined;
    return pack(TYPE, { response_rate_limit: { fixed_limit: { limit_kbps }, percentage: { numerator: 100 } } });
  },
};
