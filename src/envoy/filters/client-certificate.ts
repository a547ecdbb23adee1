import type { Filter } from './filter.ts';
import { luaFilter } from './lua.ts';

/** Routes match on the subject, so it is spelt anew before one is chosen. */
export const clientCertificate: Filter = {
  name: 'client-certificate',
  config: ({ kind }) => (kind === 'https-client-ca' ? luaFilter('client-certificate') : undefined),
};
