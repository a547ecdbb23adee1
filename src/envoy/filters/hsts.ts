import { foldEdits, mutationsOf, settingHeader } from '../api/headers.ts';
import { pack } from '../api/pack.ts';
import { escapeFormat } from '../formats/formats.ts';
import type { Filter } from './filter.ts';

const HEADER = 'strict-transport-security';

/** It belongs to the connection, which routes do not know. A route's own edits of the header are made again after it. */
export const hsts: Filter = {
  name: 'hsts',
  config({ kind, http }) {
    if (kind === 'http' || http.hsts === undefined) return undefined;
    return pack('envoy.extensions.filters.http.header_mutation.v3.HeaderMutation', {
      mutations: { response_mutations: [settingHeader(HEADER, escapeFormat(http.hsts))] },
      most_specific_header_mutations_wins: true,
    });
  },
  forRoute(context) {
    const edits = [...context.responseEdits, ...context.heldEdits].filter(({ name }) => name === HEADER);
    if (edits.length === 0) return undefined;
    const response_mutations = mutationsOf(foldEdits(edits), (text) => context.formats.format(text, context.answered));
    return pack('envoy.extensions.filters.http.header_mutation.v3.HeaderMutationPerRoute', {
      mutations: { response_mutations },
    });
  },
};
