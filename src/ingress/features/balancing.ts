import type { BackendSettings } from '../../model/backend.ts';
import type { Forward } from '../../model/route.ts';
import { equal } from '../../support/equal.ts';
import { annotation } from '../options/option.ts';
import { boolean, integer, oneOf } from '../options/parsers.ts';
import { given, type Values } from '../options/values.ts';
import { Context } from '../routes/context.ts';
import type { RouteContext } from '../routes/route-context.ts';
import { template, withoutCaptures } from '../variables/template.ts';

export const balancingOptions = {
  algorithm: annotation('load-balance', {
    parse: oneOf('round_robin', 'ewma'),
    default: 'round_robin',
    setting: true,
    scope: 'backend',
    help: 'How a pod is picked.',
    differs: '`ewma` picks the less busy of two random pods, not the faster.',
  }),
  hashBy: annotation('upstream-hash-by', {
    parse: template,
    setting: true,
    scope: 'backend',
    risk: 'High',
    help: 'Sends requests with an equal value, such as `$request_uri`, to one pod.',
  }),
  subset: annotation('upstream-hash-by-subset', {
    parse: boolean,
    default: 'false',
    setting: true,
    scope: 'backend',
    help: 'The hash picks a group of pods, and one of them serves the request.',
  }),
  subsetSize: annotation('upstream-hash-by-subset-size', {
    parse: integer(1, 1000),
    default: '3',
    setting: true,
    scope: 'backend',
    help: 'The pods in each group. There are at most 256 groups.',
  }),
  serviceUpstream: annotation('service-upstream', {
    parse: boolean,
    default: 'false',
    setting: true,
    scope: 'backend',
    help: "Sends to the Service's cluster IP instead of its pods.",
  }),
};

export interface Balancing {
  algorithm: BackendSettings['balancing'];
  hash?: Forward['hash'];
}

/** `owner` are the annotations that decide for the Service port, which may be another Ingress's. */
export function balancingOf(context: RouteContext, owner: Values | undefined): Balancing {
  const { ingress, env } = context;
  const owners = new Context(env, ingress && owner && { ...ingress, values: owner });
  const key = owners.use(balancingOptions.hashBy, (parts) => withoutCaptures(context.text(parts)));
  if (key) {
    const spread = owners.value(balancingOptions.subset) ? owners.value(balancingOptions.subsetSize) : undefined;
    return { algorithm: 'hash', hash: { key, spread } };
  }
  return { algorithm: owners.value(balancingOptions.algorithm) === 'ewma' ? 'least-request' : 'round-robin' };
}

export function reportOverriddenBalancing(context: Context, owner: Values | undefined): void {
  for (const option of Object.values(balancingOptions)) {
    const own = context.annotated<unknown>(option);
    if (own === undefined || equal(own, owner && given<unknown>(owner, option))) continue;
    const message = 'This is ignored: the oldest Ingress that names a Service port decides how it is balanced.';
    context.report(option, 'Overridden', message, 'Set it on every Ingress that names the port.');
  }
}
