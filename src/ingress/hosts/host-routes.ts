// A host's routes. Each outcome of the client certificate check, a `Gate`, refuses or has its own copy of the paths.
import type { Steps } from '../../incremental/steps.ts';
import type { ClientCa } from '../../model/certificate.ts';
import type { Route } from '../../model/route.ts';
import { weightOf } from '../../model/weight.ts';
import type { Gate } from '../../route-parts/client-certificates.ts';
import { ALWAYS, onlyWhen } from '../../route-parts/conditions.ts';
import { reply } from '../../route-parts/replies.ts';
import {
  clientCertificateGates,
  clientCertificateOptions,
  loadClientCa,
  reportIdleClientOptions,
} from '../features/client-certificates.ts';
import { ClosedForSize, withHostWideAllowance } from '../limits/host-wide-allowance.ts';
import { IngressAllowances } from '../limits/ingress-allowances.ts';
import { TOO_LARGE } from '../limits/shape.ts';
import type { HostRule } from '../parse/host-rule.ts';
import { Closed, type Context, type Environment } from '../routes/context.ts';
import type { HostInfo } from '../routes/route-context.ts';
import { closedPathsAtStart, reportClosedBy, reportIdleCanaries } from './closed-paths.ts';
import { startFaultSearch } from './fault-search.ts';
import { type HostBuild, pathRoutes } from './path-routes.ts';
import { answerAll, chooseHostOwner, wholeHost } from './whole-host.ts';

/**
 * The routes that `make` builds. If a host-wide guard is faulty, one route instead, which answers `status` to
 * everything.
 */
function* unlessClosed(build: HostBuild, status: number, make: (build: HostBuild) => Steps<Route[]>): Steps<Route[]> {
  const { env, host, hostRules, withCanaries } = build;
  try {
    return yield* make(build);
  } catch (error) {
    if (!(error instanceof Closed)) throw error;
    const ingresses = withCanaries.map(({ ingress }) => ingress);
    for (const ingress of ingresses) {
      if (error.culprit) reportClosedBy(env, ingress, `Its host is closed with ${status}`, error.culprit);
    }
    if (!(error instanceof ClosedForSize)) {
      const faultSearch = startFaultSearch(env, ingresses);
      yield* make({ ...build, env: faultSearch.env, allowances: new IngressAllowances(faultSearch.env, hostRules) });
      faultSearch.finish();
    }
    return answerAll(env, host, reply(status, `the host is closed: ${error.message}`));
  }
}

/** For a host that asks for no client certificate. */
const OPEN_GATE: Gate[] = [{ when: ALWAYS, headers: [] }];

export interface HostRoutes {
  routes: Route[];
  clientCa?: ClientCa;
}

function* routesOfGate(build: HostBuild, owner: Context, gate: Gate): Steps<Route[]> {
  if ('refusal' in gate) return onlyWhen(gate.when, answerAll(build.env, build.host, gate.refusal));
  const behind = yield* unlessClosed(build, 503, (inner) => pathRoutes(inner, gate.headers));
  if (gate.when.length === 0) return behind;
  return yield* withHostWideAllowance(
    owner,
    clientCertificateOptions.subject,
    build.withCanaries,
    function* ({ allowance }) {
      allowance.spendInAdvance(behind.length * weightOf(gate.when));
      yield;
      return onlyWhen(gate.when, behind);
    },
  );
}

function* gatedRoutes(start: HostBuild): Steps<HostRoutes> {
  const claimants = start.withCanaries.map(({ ingress }) => ingress);
  let clientCa: ClientCa | undefined;
  const routes = yield* unlessClosed(start, 403, function* (build) {
    const owner = chooseHostOwner(build.env, claimants, clientCertificateOptions.secret);
    reportIdleClientOptions(owner, claimants);
    const ca = loadClientCa(owner);
    const gates = ca ? clientCertificateGates(owner, ca) : OPEN_GATE;
    if (owner.value(clientCertificateOptions.verify) !== 'off' && !build.env.isFaultSearch) clientCa = ca;
    const ways: Route[][] = [];
    for (const gate of gates) ways.push(yield* routesOfGate(build, owner, gate));
    return ways.flat();
  });
  return { routes, clientCa };
}

/** `withCanaries` are `hostRules` and the canaries' rules, since a canary's `auth-tls-*` hold for the host too. */
export function* hostRoutes(
  env: Environment,
  host: HostInfo,
  hostRules: readonly HostRule[],
  withCanaries: readonly HostRule[],
): Steps<HostRoutes> {
  const [first] = hostRules;
  if (first && withCanaries.length === 1 && first.ingress.tooLarge && !host.isCatchAll) {
    return { routes: [wholeHost(env, host, first.ingress).route(reply(503, `the host is closed: ${TOO_LARGE}`))] };
  }
  const closedPaths = closedPathsAtStart(hostRules, withCanaries.length > hostRules.length);
  const build = { env, host, hostRules, withCanaries, allowances: new IngressAllowances(env, hostRules), closedPaths };
  const built = yield* gatedRoutes(build);
  // An Ingress has proved too large, so the host is built again with that one closed.
  if (build.allowances.isAnyExhausted)
    return yield* hostRoutes(env, host, build.allowances.refuseExhausted(), withCanaries);
  reportIdleCanaries(env, withCanaries, closedPaths.culprits);
  return built;
}
