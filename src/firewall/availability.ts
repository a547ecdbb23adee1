import { ValueError } from '../references/value-error.ts';

/** `fix` says how this installation gets a firewall. */
export function missingFirewall(fix: string): ValueError {
  return new ValueError('needs the firewall to block requests, and the proxies run none', fix, 'Unsupported');
}

export const UNINSPECTED =
  'The proxies run no firewall. Here it would only detect, so requests are served, and no matches are logged.';
