import { it } from 'node:test';
import { type Ask, type Asking, outcomeOf, type Site } from './site.ts';

/** Returns a function that adds a test of one rule that names a policy. `rule` holds the rule's other fields. */
export function givenOn(site: Site) {
  return (title: string, spec: object, check: (ask: Ask) => Promise<void>, rule = {}): void => {
    const ask = site.route(site.rule(spec, rule));
    it(title, () => check(ask));
  };
}

/** Tells the echo backend how to answer. */
export const steering = (headers: Record<string, string | number>) => ({
  headers: Object.fromEntries(Object.entries(headers).map(([name, value]) => [`x-echo-${name}`, value])),
});
export const upload = (bodyBytes: number, chunked = false) => ({ method: 'POST', bodyBytes, chunked });

export const who = async (ask: Ask, request?: Asking) => outcomeOf(await ask(request));
