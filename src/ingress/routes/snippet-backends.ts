// The backends that a snippet chooses, by `proxy_pass` or by setting `$proxy_upstream_name`.

import type { Route } from '../../model/route.ts';
import { literalOf } from '../../model/text.ts';
import { ValueError } from '../../references/value-error.ts';
import { reply } from '../../route-parts/replies.ts';
import type { Guards } from '../features/access.ts';
import { snippetOptions } from '../features/snippets.ts';
import { upstreamOptions } from '../features/upstream.ts';
import type { Option } from '../options/option.ts';
import { nameOfOption } from '../options/option.ts';
import { BALANCER } from '../snippets/proxy-pass.ts';
import type { SnippetOutcome } from '../snippets/run.ts';
import { upstreamName } from '../variables/template.ts';
import type { Context } from './context.ts';
import { type Delivery, plainRoute, servingRoutes } from './forward.ts';
import { type PathEntry, RouteContext } from './route-context.ts';

/** Who wrote the snippet that the entry runs. */
export function authorOf(context: RouteContext): [owner: Context, option: Option<unknown>] {
  const { snippet } = context.entry;
  if (snippet) return [snippet.owner, snippet.option];
  const { configuration, everyLocation } = snippetOptions;
  return [context, context.value(configuration) ? configuration : everyLocation];
}

/**
 * The entry whose Service `$proxy_upstream_name` names. A tenant may name only its own, or it could bypass another's
 * guards.
 */
function entryNamed(
  name: string | undefined,
  context: RouteContext,
  entries: readonly PathEntry[],
): PathEntry | undefined {
  const [owner, option] = authorOf(context);
  const named = entries.find(({ ingress, rule }) => {
    if (!rule || (owner.isTenants(option) && ingress.namespace !== owner.ingress?.namespace)) return false;
    return name === upstreamName({ ...rule.backend, namespace: ingress.namespace, port: String(rule.backend.port) });
  });
  if (named) return named;
  const message = 'sets $proxy_upstream_name to no Service port that a rule of this host and namespace has';
  owner.fail(option, new ValueError(message, 'Write NAMESPACE-SERVICE-PORT of such a rule.', 'Unsupported'));
  return undefined;
}

/** The routes that take a request to its backend, behind its guards, once the entry's snippets have run. */
export function routesAfterSnippets(
  context: RouteContext,
  { pass, unserved }: SnippetOutcome,
  entries: readonly PathEntry[],
  delivery: Delivery,
  guards: Guards,
): Route[] {
  const { env, host, entry } = context;
  const { defined } = context.scope;
  if (pass?.backend) return guards.protect([plainRoute(context, pass.backend, delivery)]);
  const name = defined?.proxy_upstream_name;
  if (!name && !unserved && !entry.snippet) return servingRoutes(context, delivery, guards);

  const named = name && entryNamed(literalOf(name), context, entries);
  if (!named?.rule) {
    const [owner, option] = authorOf(context);
    const message = `A location passes to ${BALANCER} and names no Service, so it answers 502, as in ingress-nginx.`;
    if (!name) owner.report(option, 'SuspiciousPath', message, 'Add: set $proxy_upstream_name NAMESPACE-SERVICE-PORT;');
    return guards.protect([
      context.route(reply(502, `a snippet's location passes to ${BALANCER} and names no Service`)),
    ]);
  }
  // A location of the server's snippet takes no annotation, not even from the Ingress whose Service it uses.
  const bare = { ...named.ingress, values: { ...named.ingress.values, byName: {}, broken: [] } };
  const ingress = entry.ingress?.namespace === bare.namespace ? entry.ingress : bare;
  const overlay = pass
    ? { ...context.overlay, [nameOfOption(upstreamOptions.protocol)]: pass.protocol }
    : context.overlay;
  return servingRoutes(
    new RouteContext(env, host, { ...entry, ingress, rule: named.rule }, defined, overlay),
    delivery,
    guards,
  );
}
