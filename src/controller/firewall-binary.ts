import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const BUILT = fileURLToPath(new URL('../../waf/bin/portico-waf', import.meta.url));

/** The one that $PORTICO_WAF names, or else the one that `npm run build:waf` has built, if it is there. */
export function findFirewallBinary(): string | undefined {
  const path = process.env.PORTICO_WAF || BUILT;
  return existsSync(path) ? path : undefined;
}
