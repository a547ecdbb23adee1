import type { Text } from './text.ts';

/** One program of a web application firewall. */
export interface RuleSet {
  /** A hash of the rest. */
  id: string;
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

/** A rule set that both have runs once. The `nearer` one names the request. */
export function joinFirewalls(wider: Firewall | undefined, nearer: Firewall): Firewall {
  if (!wider) return nearer;
  const added = nearer.ruleSets.filter(({ id }) => !wider.ruleSets.some((other) => other.id === id));
  return { ruleSets: [...wider.ruleSets, ...added], transactionId: nearer.transactionId ?? wider.transactionId };
}

export function idOfFirewall({ ruleSets }: Firewall): string {
  return ruleSets.map(({ id }) => id).join('-');
}
