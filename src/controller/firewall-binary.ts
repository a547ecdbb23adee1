import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { inPackage } from '../support/package-files.ts';

const BUILT = fileURLToPath(inPackage('waf/bin/portico-waf'));

/** The one that $PORTICO_WAF names, or else the one that `npm run build:waf` has built, if it is there. */
export function findFirewallBinary(): string | undefined {
  const path = process.env.PORTICO_WAF || BUILT;
  return existsSync(path) ? path : undefined;
}
