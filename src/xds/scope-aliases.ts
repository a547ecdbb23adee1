// For each response with scopes, Envoy copies the name of every scope that it has. That takes five times as long if the
// names are too long for a C++ string to hold inline. So inside its message, a long name gives way to a short alias.
// The xDS resource keeps the long name. Envoy tracks versions by that and routes by the alias, so a removal lists both.
import { hash } from 'node:crypto';

const INLINE_BYTES = 22;

/** No Host has a space, so no scope that is named after one can pass for an alias. */
const MARK = '# ';

/**
 * The alias, if the scope has one. It must be the same in every release, since Envoy refuses a second name for a key
 * that it has. That is also why a scope that is named after its host alone has none: 0.1.0 sends it under that name.
 */
export function aliasOf(scope: string): string | undefined {
  if (scope.length <= INLINE_BYTES || !scope.includes(' ')) return undefined;
  return (MARK + hash('sha256', scope, 'base64url')).slice(0, INLINE_BYTES);
}
