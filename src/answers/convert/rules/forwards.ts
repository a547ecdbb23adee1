// What is done to a request on its way to a backend: its path, its Host, its headers and its copies.

import type { Forward, Mirror, PathMatch, Route } from '../../../model/route.ts';
import { literalOf } from '../../../model/text.ts';
import type { RouteFilter } from '../../../objects/gateway-api/types.ts';
import type { PolicyField } from '../../../objects/route-policy/schema.ts';
import { serviceInHostName } from '../../../policy/urls.ts';
import { backendsBehaviourOf } from './backends.ts';
import type { Behaviour, RuleSource } from './draft.ts';
import { urlOfServer, withoutGuardsEdits } from './guards.ts';
import { removingRest, splitEdits } from './headers.ts';
import { asHeaderChanges, asSize, asTemplate, DOTTED_NAME } from './values.ts';

function rewriting({ rewrite, authority }: Forward, match: PathMatch): Pick<Behaviour, 'filters' | 'policy'> {
  const [fixedHost = '', fixedPath] = [authority && literalOf(authority), rewrite && literalOf(rewrite.path)];
  const hostname = DOTTED_NAME.test(fixedHost) ? fixedHost : undefined;
  const path = fixedPath && !rewrite?.dropQuery ? { type: 'ReplaceFullPath', replaceFullPath: fixedPath } : undefined;
  const own = {
    path: rewrite && !path ? asTemplate(rewrite.path, match, 'the path that it rewrites to') : undefined,
    dropsQuery: rewrite?.dropQuery,
    host: authority && !hostname ? asTemplate(authority, match, 'the Host that it sends') : undefined,
  };
  return {
    filters: hostname || path ? [{ type: 'URLRewrite', urlRewrite: { hostname, path } }] : [],
    policy: own.path || own.host ? { rewrite: own } : {},
  };
}

function mirrorFieldOf({ backend, authority, uri = [], withBody }: Mirror, path: PathMatch): PolicyField<'mirror'> {
  const url = urlOfServer(backend, undefined, uri, path);
  return { url, host: url.includes(`://${authority}`) ? undefined : authority, withoutBody: !withBody || undefined };
}

/** The filter keeps the request's own Host and path, so it is only the nearest that standard fields come. */
function standardMirrorOf(
  { controller, ingress }: RuleSource,
  { backend: { target } }: Mirror,
): RouteFilter | undefined {
  const server = target.kind === 'servers' ? target.servers[0] : undefined;
  const service = server && serviceInHostName(server.address, controller.clusterDomain);
  if (!server || !service) return undefined;
  const namespace = service.namespace === ingress.namespace ? undefined : service.namespace;
  const backendRef = { group: '', kind: 'Service', name: service.name, namespace, port: server.port };
  return { type: 'RequestMirror', requestMirror: { backendRef } };
}

function responseRewritesFieldOf(
  { responseRewrites }: Forward,
  path: PathMatch,
): PolicyField<'responseRewrites'> | undefined {
  const location = responseRewrites?.location;
  const to = location && asTemplate(location.to, path, 'the Location that it rewrites to');
  return responseRewrites && { ...responseRewrites, location: location && { from: location.from, to: to ?? '' } };
}

export function forwardBehaviourOf(source: RuleSource, route: Route, forward: Forward): Behaviour {
  const { path } = route;
  const { backendRefs, policy } = backendsBehaviourOf(source, route, forward);
  const edits = splitEdits(withoutGuardsEdits(route, forward.requestHeaders));
  const modifier = source.isStandardOnly ? removingRest(edits) : edits.modifier;
  const rewrite = rewriting(forward, path);
  const [mirror] = forward.mirrors ?? [];
  const mirroring = mirror && source.isStandardOnly ? standardMirrorOf(source, mirror) : undefined;
  return {
    filters: [
      ...(modifier ? [{ type: 'RequestHeaderModifier', requestHeaderModifier: modifier }] : []),
      ...rewrite.filters,
      ...(mirroring ? [mirroring] : []),
    ],
    backendRefs,
    policy: {
      ...rewrite.policy,
      requestHeaders: asHeaderChanges(edits.rest, path),
      responseRewrites: responseRewritesFieldOf(forward, path),
      responseRate: forward.responseKibPerSecond ? asSize(forward.responseKibPerSecond * 1024) : undefined,
      mirror: mirror && !mirroring ? mirrorFieldOf(mirror, path) : undefined,
      ...policy,
    },
  };
}
