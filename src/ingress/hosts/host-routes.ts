import type { Steps } from '../../incremental/steps.ts';
import type { ClientCa } from '../../model/certificate.ts';
import type { Route } from '../../model/route.ts';
import { weightOf } from '../../model/weight.ts';
import {
  clientCaOf,
  clientCertificateGates,
  clientCertificateOptions,
  type Gate,
  reportIdleClientOptions,
} from '../features/client-certificates.ts';
import { ClosedForSize, withHostWideAllowance } from '../limits/host-wide-allowance.ts';
import { IngressAllowances } from '../limits/ingress-allowances.ts';
import { TOO_LARGE } from '../limits/shape.ts';
import type { Site } from '../parse/site.ts';
import { Closed, type Context, type Environment } from '../routes/context.ts';
import { ALWAYS, type HostFacts, onlyWhen, reply } from '../routes/route-context.ts';
import { closuresAtStart, startSurvey, tellCanaries, tellVictim } from './closures.ts';
import { type Build, pathRoutes } from './path-routes.ts';
import { answerAll, holderFor, wholeHost } from './whole-host.ts';

// A host's routes: first the check of the client's certificate, and behind each way through that, the paths.

function* unlessClosed(build: Build, status: number, make: (build: Build) => Steps<Route[]>): Steps<Route[]> {
  const { env, host, sites, all } = build;
  try {
    return yield* make(build);
  } catch (error) {
    if (!(error instanceof Closed)) throw error;
    const ingresses = all.map(({ ingress }) => ingress);
    for (const ingress of ingresses) {
      if (error.culprit) tellVictim(env, ingress, `Its host is closed with ${status}`, error.culprit);
    }
    if (!(error instanceof ClosedForSize)) {
      const survey = startSurvey(env, ingresses);
      yield* make({ ...build, env: survey.env, payers: new IngressAllowances(survey.env, sites) });
      survey.finish();
    }
    return answerAll(env, host, reply(status, `the host is closed: ${error.message}`));
  }
}

const OPEN_GATE: Gate[] = [{ when: ALWAYS, headers: [] }];

export interface HostRoutes {
  routes: Route[];
  clientCa?: ClientCa;
}

function* routesOfGate(build: Build, holder: Context, gate: Gate): Steps<Route[]> {
  if ('refusal' in gate) return onlyWhen(gate.when, answerAll(build.env, build.host, gate.refusal));
  const behind = yield* unlessClosed(build, 503, (inner) => pathRoutes(inner, gate.headers));
  if (gate.when.length === 0) return behind;
  return yield* withHostWideAllowance(holder, clientCertificateOptions.subject, build.all, function* ({ allowance }) {
    allowance.spendInAdvance(behind.length * weightOf(gate.when));
    yield;
    return onlyWhen(gate.when, behind);
  });
}

function* gatedRoutes(start: Build): Steps<HostRoutes> {
  const claimants = start.all.map(({ ingress }) => ingress);
  let clientCa: ClientCa | undefined;
  const routes = yield* unlessClosed(start, 403, function* (build) {
    const holder = holderFor(build.env, claimants, clientCertificateOptions.secret);
    reportIdleClientOptions(holder, claimants);
    const ca = clientCaOf(holder);
    const gates = ca ? clientCertificateGates(holder, ca) : OPEN_GATE;
    if (holder.value(clientCertificateOptions.verify) !== 'off' && !build.env.isSurvey) clientCa = ca;
    const ways: Route[][] = [];
    for (const gate of gates) ways.push(yield* routesOfGate(build, holder, gate));
    return ways.flat();
  });
  return { routes, clientCa };
}

/** `all` are the sites with the canaries', whose `auth-tls-*` hold for the host. */
export function* hostRoutes(
  env: Environment,
  host: HostFacts,
  sites: readonly Site[],
  all: readonly Site[],
): Steps<HostRoutes> {
  const [first] = sites;
  if (first && all.length === 1 && first.ingress.tooLarge && !host.isCatchAll) {
    return { routes: [wholeHost(env, host, first.ingress).route(reply(503, `the host is closed: ${TOO_LARGE}`))] };
  }
  const closures = closuresAtStart(sites, all.length > sites.length);
  const build = { env, host, sites, all, payers: new IngressAllowances(env, sites), closures };
  const built = yield* gatedRoutes(build);
  if (build.payers.isAnyExhausted) return yield* hostRoutes(env, host, build.payers.refuseExhausted(), all);
  tellCanaries(env, all, closures.culprits);
  return built;
}
