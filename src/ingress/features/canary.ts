import type { Condition, Share } from '../../model/route.ts';
import type { Variable } from '../../model/text.ts';
import type { TranslatedRegex } from '../../regex/translate.ts';
import { ALWAYS, regexConditions } from '../../route-parts/conditions.ts';
import { annotation } from '../options/option.ts';
import { boolean, cookieName, headerName, headerValue, integer, regex } from '../options/parsers.ts';
import { type Values, valueIn } from '../options/values.ts';

const scope = 'backend';

export const canaryOptions = {
  canary: annotation('canary', {
    parse: boolean,
    default: 'false',
    // An invalid value counts as true: as an ordinary Ingress, it could publish the Service without the main one's
    // guards.
    whenInvalid: true,
    scope,
    help: 'Makes the Ingress a second backend for the route with the same host, path and path type. Other routes to the main Service port are split too, unless an ordinary Ingress also names the port of the canary.',
  }),
  weight: annotation('canary-weight', {
    parse: integer(),
    default: '0',
    scope,
    help: "The canary's share of the requests that no header or cookie settles.",
  }),
  total: annotation('canary-weight-total', {
    parse: integer(),
    default: '100',
    scope,
    help: 'What the weight is a share of. Less than 100 counts as 100.',
  }),
  header: annotation('canary-by-header', {
    parse: headerName,
    scope,
    risk: 'Medium',
    help: 'A header whose value `always` picks the canary, and `never` the main backend.',
  }),
  headerValue: annotation('canary-by-header-value', {
    parse: headerValue,
    scope,
    risk: 'Medium',
    help: 'The value of that header which picks the canary, in place of `always`.',
  }),
  headerPattern: annotation('canary-by-header-pattern', {
    parse: (text): TranslatedRegex | 'unusable' => regex(text),
    whenInvalid: 'unusable',
    scope,
    risk: 'Medium',
    help: 'A regex for that header which picks the canary, unless a value is given.',
  }),
  cookie: annotation('canary-by-cookie', {
    parse: cookieName,
    scope,
    risk: 'Medium',
    help: 'A cookie whose value `always` picks the canary, and `never` the main backend.',
  }),
};

export interface Split {
  when: readonly Condition[];
  shares: Share[];
  cause?: string;
}

/** Which side takes which requests, in ingress-nginx's order: by header, then by cookie, then by weight. */
export function canarySplits(values: Values, main: Share, canary: Share): Split[] {
  const by = `the canary ${values.owner.key}`;
  const pick = (side: Share, subject: Variable & { name: string }, equals: string): Split => ({
    when: [{ subject, test: { equals } }],
    shares: [side],
    cause: `${by} decides by the ${subject.fact} ${subject.name}: ${/^(always|never)$/.test(equals) ? equals : 'a set value'}`,
  });
  const alwaysOrNever = (subject: Variable & { name: string }): Split[] => [
    pick(canary, subject, 'always'),
    pick(main, subject, 'never'),
  ];
  const splits: Split[] = [];

  const header = valueIn(values, canaryOptions.header);
  // nginx reads the header as a variable, whose name cannot tell a dash from an underscore.
  for (const name of new Set(header === undefined ? [] : [header, header.replaceAll('_', '-')])) {
    const subject = { fact: 'header', name } as const;
    const isSent: Condition = { subject, test: { present: true } };
    const [value, pattern] = [valueIn(values, canaryOptions.headerValue), valueIn(values, canaryOptions.headerPattern)];
    if (value !== undefined) splits.push(pick(canary, subject, value));
    else if (pattern === undefined) splits.push(...alwaysOrNever(subject));
    else if (pattern === 'unusable') {
      splits.push({ when: [isSent], shares: [main], cause: `${by} has an unusable pattern for the header ${name}` });
    } else {
      const when = [isSent, ...regexConditions(subject, pattern)];
      splits.push({ when, shares: [canary], cause: `${by} decides by a pattern for the header ${name}` });
    }
  }
  const cookie = valueIn(values, canaryOptions.cookie);
  if (cookie !== undefined) splits.push(...alwaysOrNever({ fact: 'cookie', name: cookie }));

  const total = Math.max(100, valueIn(values, canaryOptions.total));
  const weight = Math.min(total, valueIn(values, canaryOptions.weight));
  const shares = [
    { ...main, weight: total - weight },
    { ...canary, weight },
  ].filter((share) => share.weight > 0);
  return [...splits, { when: ALWAYS, shares, cause: `${by} has a weight of ${weight} in ${total}` }];
}
