import { setHeader } from '../../model/headers.ts';
import type { HttpSettings } from '../../model/http-settings.ts';
import type { HeaderMutation } from '../api/generated.ts';
import { foldEdits, mutationsOf, settingHeader } from '../api/headers.ts';
import { pack } from '../api/pack.ts';
import { celFormat, celMetadata, celString } from '../formats/cel.ts';
import { escapeFormat } from '../formats/formats.ts';
import { HSTS_METADATA } from '../names.ts';
import type { Filter } from './filter.ts';

const HEADER = 'strict-transport-security';

/** A route cannot switch the filter off, since Envoy settles that before a second lookup has found the route. */
const IS_OMITTED = `has(xds.route_metadata)&&${celMetadata('xds.route_metadata', HSTS_METADATA, 'isOmitted').isSet}`;

function fleetMutations({ hsts: value, expectsRouteHsts }: HttpSettings): HeaderMutation[] {
  if (value === undefined) return [];
  const format = expectsRouteHsts ? celFormat(`${IS_OMITTED}?'':${celString(value)}`) : escapeFormat(value);
  return [settingHeader(HEADER, format)];
}

/** It belongs to the connection, which routes do not know. A route's own edits of the header are made again after it. */
export const hsts: Filter = {
  name: 'hsts',
  config({ kind, http }) {
    if (kind === 'http' || (http.hsts === undefined && !http.expectsRouteHsts)) return undefined;
    return pack('envoy.extensions.filters.http.header_mutation.v3.HeaderMutation', {
      mutations: { response_mutations: fleetMutations(http) },
      most_specific_header_mutations_wins: true,
    });
  },
  forRoute(context) {
    const { hsts: own } = context.route;
    // The header is then as the route's edits have left it.
    if (own === '') return undefined;
    const written = [...context.responseEdits, ...context.heldEdits].filter(({ name }) => name === HEADER);
    const edits = own === undefined ? written : [setHeader(HEADER, own), ...written];
    if (edits.length === 0) return undefined;
    const response_mutations = mutationsOf(foldEdits(edits), (text) => context.formats.format(text, context.answered));
    return pack('envoy.extensions.filters.http.header_mutation.v3.HeaderMutationPerRoute', {
      mutations: { response_mutations },
    });
  },
};
