import { readFileSync } from 'node:fs';

const POLICY_SCRIPT = { inline_string: readFileSync(new URL('policy-0.1.0.lua', import.meta.url), 'utf8') };

/** Gives a connection manager the script of Portico 0.1.0, a switch for each filter, and none of the `newer` filters. */
export function withReleasedFilters(manager, newer: string[]): void {
  const filters = manager.http_filters.flatMap(
    (filter) => filter.typed_config?.default_filter_chain?.filters ?? filter,
  );
  filters.find(({ name }) => name === 'policy').typed_config.source_codes.policy = POLICY_SCRIPT;
  manager.http_filters = filters.filter(({ name }) => !newer.includes(name));
}
