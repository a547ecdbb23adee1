// The headers that no annotation, key, snippet or policy may edit.
import { ValueError } from '../references/value-error.ts';

/** Headers that frame the message. Envoy sets them itself, and a second opinion would corrupt the connection. */
export const FRAMING_HEADERS = /^(connection|upgrade|keep-alive|transfer-encoding|content-length|te|proxy-connection)$/;

/** Headers that steer Envoy or Portico's own filters. */
const INTERNAL_HEADERS = /^(host|x-portico-.*|x-envoy-.*)$/;

export function editableRequestHeader(name: string): string {
  if (!FRAMING_HEADERS.test(name) && !INTERNAL_HEADERS.test(name)) return name;
  throw new ValueError(`sets the header ${name}, which the proxy keeps for itself`, 'Leave that header out.');
}

/** Many backends read `x_user` and `x.user` as `x-user`. */
export const dashed = (name: string): string => name.replace(/[_.]/g, '-');
