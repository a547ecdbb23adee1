import { confine } from '../../regex/confine.ts';
import { pack } from '../api/pack.ts';
import { pathGroupKey } from '../formats/formats.ts';
import { INTERNAL } from '../internal-headers.ts';
import { METADATA } from '../names.ts';
import type { Filter } from './filter.ts';

const TYPE = 'envoy.extensions.filters.http.header_to_metadata.v3.Config';

/** Leaves the groups of a path's regex for the route's formats. CEL could do it, but only for a short regex. */
export const pathGroups: Filter = {
  name: 'path-groups',
  idleUnlessTold: true,
  sharedSwitch: 'seldom-used',
  config: () => pack(TYPE, {}),
  forRoute({ formats }) {
    const request_rules = formats.pathGroups.flatMap(({ of, pattern, group }, at) => {
      const on_header_present = {
        metadata_namespace: METADATA,
        key: pathGroupKey(at),
        regex_value_rewrite: { pattern: { regex: `^(?:${confine(pattern, '?')})` }, substitution: `\\${group}` },
      };
      // The later rule wins, where its header is present.
      const headers = of.fact === 'speltPath' ? [':path', INTERNAL.speltPath] : [':path'];
      return headers.map((header) => ({ header, on_header_present }));
    });
    return request_rules.length > 0 ? pack(TYPE, { request_rules }) : undefined;
  },
};
