import type { Route } from '../../model/route.ts';
import type { RouteRule } from '../../objects/gateway-api/types.ts';
import { splitKey } from '../../objects/keys.ts';
import { routeLabelsOf } from '../telemetry.ts';
import { InvalidRule, type RuleContext } from './context.ts';
import { type RuleScope, replyTo, routesOfMatch } from './match-routes.ts';
import { type BuiltMatch, grpcMatchOf, httpMatchOf } from './matches.ts';

/** The routes that together take the requests of one match. */
export interface MatchRoutes extends Pick<BuiltMatch, 'specificity'> {
  routes: Route[];
  /** A wildcard among the route's hostnames stands for just one label. */
  isOneLabel?: true;
}

function baseOf({ route }: RuleContext, rule: RouteRule, at: number, { path, when }: BuiltMatch): RuleScope['base'] {
  const [first] = rule.backendRefs ?? [];
  const ruleName = rule.name ?? String(at);
  const isElsewhere = first?.namespace && first.namespace !== splitKey(route.key)[0];
  return {
    origin: { object: route, field: `spec.rules[${at}]` },
    written: {
      path: path.kind === 'pattern' ? (path.written ?? '') : path.path,
      service: first && `${isElsewhere ? `${first.namespace}/` : ''}${first.name}:${first.port}`,
    },
    logName: `${route.kind}/${route.key}/${ruleName}`,
    labels: routeLabelsOf(route, ruleName),
    path,
    when,
    responseHeaders: [],
  };
}

/** Nothing if `build` meets a fault that makes the rule invalid. */
function unlessInvalid<T>({ findings }: RuleContext, at: number, build: () => T): T | undefined {
  try {
    return build();
  } catch (error) {
    if (!(error instanceof InvalidRule)) throw error;
    if (!findings.invalid.has(at)) findings.invalid.set(at, error.fault);
    return undefined;
  }
}

/**
 * An invalid rule answers with an error where it can be told what it matches. Its requests would otherwise go to a wider
 * rule, without its filters.
 */
export function buildHttpRules(context: RuleContext, rules: readonly RouteRule[]): MatchRoutes[] {
  const traffic = context.route.kind === 'GRPCRoute' ? 'grpc' : 'http';
  const matchOf = traffic === 'grpc' ? grpcMatchOf : httpMatchOf;
  return rules.flatMap((rule, at) => {
    const field = `spec.rules[${at}]`;
    const scopes = (rule.matches?.length ? rule.matches : [{}]).flatMap((written, index) => {
      const match = unlessInvalid(context, at, () => matchOf(written, `${field}.matches[${index}]`));
      if (!match) return [];
      const scope: RuleScope = {
        context,
        traffic,
        path: match.path,
        rule,
        field,
        base: baseOf(context, rule, at, match),
      };
      return { scope, specificity: match.specificity, built: unlessInvalid(context, at, () => routesOfMatch(scope)) };
    });
    const fault = context.findings.invalid.get(at);
    return scopes.map(({ scope, specificity, built }) => ({
      specificity,
      ...(fault ? { routes: [{ ...scope.base, action: replyTo(scope, fault) }] } : { routes: [], ...built }),
    }));
  });
}
