// For what is decided for a whole host, and not for one of its paths.
import { EVERY_PATH, type Reply, type Route } from '../../model/route.ts';
import { ALWAYS } from '../../route-parts/conditions.ts';
import { meansTheSame } from '../options/object-references.ts';
import type { Option } from '../options/option.ts';
import type { IngressInfo } from '../parse/host-rule.ts';
import { Context, type Environment } from '../routes/context.ts';
import { decoratedRoutes } from '../routes/decorate.ts';
import { type HostInfo, RouteContext } from '../routes/route-context.ts';
import { noEffects } from '../snippets/effects.ts';

/**
 * The context of the oldest Ingress that sets a host-wide annotation, even to an invalid value. Others that differ are
 * told.
 */
export function chooseHostOwner(env: Environment, ingresses: readonly IngressInfo[], option: Option<unknown>): Context {
  const name = option.annotation ?? '';
  const [first, ...later] = ingresses.filter(({ values }) => name in values.byName || values.broken.includes(name));
  for (const ingress of later) {
    if (first && meansTheSame(option, first.values, ingress.values)) continue;
    const message = `This is ignored: it holds for a whole host, and the older Ingress ${first?.key} sets it too.`;
    new Context(env, ingress).report(option, 'Overridden', message, 'Set it on one Ingress of the host.');
  }
  return new Context(env, first);
}

/** The context of a route that matches every path of the host. */
export function wholeHost(env: Environment, host: HostInfo, ingress?: IngressInfo): RouteContext {
  return new RouteContext(env, host, { match: EVERY_PATH, when: ALWAYS, path: '/', ingress });
}

/** Routes that give this answer on every path. */
export function answerAll(env: Environment, host: HostInfo, answer: Reply, ingress?: IngressInfo): Route[] {
  return decoratedRoutes(wholeHost(env, host), wholeHost(env, host, ingress).route(answer), noEffects());
}
