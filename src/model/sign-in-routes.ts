// A sign-in needs its callback and sign-out paths on the host, whichever paths its own routes match.
import { equal } from '../support/equal.ts';
import type { Access } from './access.ts';
import { type Host, spellHostName } from './host.ts';
import type { Oidc, SignInPath } from './identity.ts';
import { matchesPath } from './match.ts';
import type { Problem } from './problem.ts';
import type { Route } from './route.ts';

interface SignIn {
  oidc: Oidc;
  /** Those of the host's routes that it guards. */
  routes: [Route, ...Route[]];
}

const FIELDS = { callback: 'redirectURL', logout: 'logoutPath' } as const;
const PURPOSES = ['callback', 'logout'] as const;

const namespaceIn = (key: string): string | undefined => key.split('/')[0];

function signInsOf({ routes }: Host): SignIn[] {
  const byPolicy = new Map<string, SignIn>();
  for (const route of routes) {
    const oidc = route.access?.oidc;
    if (!oidc) continue;
    const known = byPolicy.get(oidc.policy);
    if (known) known.routes.push(route);
    else byPolicy.set(oidc.policy, { oidc, routes: [route] });
  }
  return [...byPolicy.values()];
}

/** The object of another namespace that would lose requests for the path. */
function foreignOwnerOf({ routes }: Host, path: string, namespace: string | undefined): string | undefined {
  for (const { path: match, when, origin, written } of routes) {
    if (!matchesPath(match, path)) continue;
    if (origin && written && namespaceIn(origin.object.key) !== namespace) {
      return `the ${origin.object.kind} ${origin.object.key}`;
    }
    if (when.length === 0) break;
  }
  return undefined;
}

function holderOf(host: Host, own: Oidc, { path, yields }: SignInPath, all: readonly SignIn[]): string | undefined {
  if (!yields) return undefined;
  const ownPlace = all.findIndex(({ oidc }) => oidc === own);
  const rival = all.find(({ oidc }, at) => {
    const same = [oidc.callback, oidc.logout].find((other) => other.path === path);
    return same && (at < ownPlace || !same.yields);
  });
  return rival ? `the RoutePolicy ${rival.oidc.policy}` : foreignOwnerOf(host, path, namespaceIn(own.policy));
}

function conflictsOf(host: Host, { oidc }: SignIn, all: readonly SignIn[]): Problem[] {
  return PURPOSES.flatMap((purpose): Problem[] => {
    const holder = holderOf(host, oidc, oidc[purpose], all);
    if (!holder) return [];
    const place = `${oidc[purpose].path} of the host ${spellHostName(host.name)}`;
    return [
      {
        object: { kind: 'RoutePolicy', key: oidc.policy },
        field: `spec.oidc.${FIELDS[purpose]}`,
        reason: 'Conflict',
        message: `The path ${place} belongs to ${holder}. The routes that use this policy are closed there.`,
        fix: 'Choose a path under those of your own routes, or leave the field out.',
        closes: true,
      },
    ];
  });
}

/** The sign-in answers both paths itself. They keep those of the other guards that all its routes have. */
function ownRoutesOf({ oidc, routes }: SignIn): Route[] {
  const [first] = routes;
  const shared = <T>(pick: (route: Route) => T): T | undefined =>
    routes.every((route) => equal(pick(route), pick(first))) ? pick(first) : undefined;
  const access: Access = {
    blocked: shared((route) => route.access?.blocked),
    confinedTo: shared((route) => route.access?.confinedTo),
    addresses: shared((route) => (route.access?.anyOf ? undefined : route.access?.addresses)),
    oidc: { ...oidc, idToken: undefined },
  };
  const clientSource = shared((route) => route.clientSource);
  // Lists and limits would otherwise judge another address than they do on the routes.
  const agreesOnClient = routes.every((route) => equal(route.clientSource, clientSource));
  return PURPOSES.map((purpose) => ({
    origin: first.origin,
    logName: first.logName,
    labels: first.labels,
    path: { kind: 'exact', path: oidc[purpose].path },
    when: [],
    ...(agreesOnClient
      ? { access, clientSource, rateLimit: shared((route) => route.rateLimit) }
      : { access: { oidc: access.oidc } }),
    action: { kind: 'reply', status: 302, cause: `the sign-in of the RoutePolicy ${oidc.policy} answers this path` },
    responseHeaders: [],
    hsts: first.hsts,
    policies: [{ key: oidc.policy, fields: ['oidc'] }],
  }));
}

function closed({ origin, written, logName, labels, path, when, access }: Route): Route {
  const cause = `the route is closed: a path of the RoutePolicy ${access?.oidc?.policy} belongs to another`;
  return {
    origin,
    written,
    logName,
    labels,
    path,
    when,
    action: { kind: 'reply', status: 503, cause },
    responseHeaders: [],
  };
}

export function isSignInRoute({ access, path }: Route): boolean {
  const oidc = access?.oidc;
  return path.kind === 'exact' && PURPOSES.some((purpose) => oidc?.[purpose].path === path.path);
}

export function withSignInRoutes(host: Host): Host {
  const all = signInsOf(host);
  if (all.length === 0) return host;
  const sound = all.filter((signIn) => conflictsOf(host, signIn, all).length === 0);
  const closing = new Set(all.filter((signIn) => !sound.includes(signIn)).flatMap(({ routes }) => routes));
  const routes = host.routes.map((route) => (closing.has(route) ? closed(route) : route));
  return { ...host, routes: [...sound.flatMap(ownRoutesOf), ...routes] };
}

/** Of a host as its producer gives it. */
export function signInProblemsOf(host: Host): Problem[] {
  const all = signInsOf(host);
  return all.flatMap((signIn) => conflictsOf(host, signIn, all));
}
