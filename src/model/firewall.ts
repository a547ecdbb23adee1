import type { Text } from './text.ts';

/** One program of a web application firewall. */
export interface RuleSet {
  /** Vetted SecLang, one directive a line. */
  rules: string;
  /** It may refuse a request, so none is served without its verdict. Otherwise it only logs. */
  blocks: boolean;
}

export interface Firewall {
  /** Each judges the request by itself, so that no owner's rules can undo another's. */
  ruleSets: RuleSet[];
  /** What the firewall's log calls the request, in place of its id. */
  transactionId?: Text;
}

export function mayBlock(firewall: Firewall | undefined): boolean {
  return firewall?.ruleSets.some(({ blocks }) => blocks) ?? false;
}
