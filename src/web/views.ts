import { explain, rehearse } from '../answers/explain/explain.ts';
import type { CertificateSummary, ProblemSummary } from '../answers/explain/explanation.ts';
import { parseQuestion } from '../answers/explain/question.ts';
import type { Routing } from '../answers/explain/routing.ts';
import { sectionsOf } from '../answers/explain/sections.ts';
import { summariseCertificate, summariseProblem } from '../answers/explain/summaries.ts';
import { CATCH_ALL, DEFAULT_CERTIFICATE } from '../model/host.ts';
import type { Model } from '../model/model.ts';
import { inSlices } from '../support/slices.ts';
import type { ProxyStatus } from '../xds/server.ts';
import { byText, type Listing, pageOf } from './paging.ts';
import { routeListing } from './route-rows.ts';

// What the page's script asks for. Each answer is worked out from the model when it is asked, and nothing is kept.

export interface Source {
  translation: Pick<Routing, 'model' | 'served'>;
  objects: Pick<Routing, 'ingresses'>;
  scheduler: { whenConsistent<T>(read: () => T): Promise<T> };
  proxies(): readonly ProxyStatus[];
  /** Changes whenever the model may have. */
  revision(): string;
}

type View = (source: Source, query: URLSearchParams) => unknown;

const SEVERITY_RANKS = { error: 0, warning: 1, notice: 2 };
const EXPIRY_WARNING_SECONDS = 14 * 24 * 60 * 60;
const REFRESH_MS = 60_000;
const MAX_HOSTS = 5;

const same = <T>(item: T): T => item;

function problemsOf(model: Model): ProblemSummary[] {
  return [...model.problems.values()].flat().map(summariseProblem);
}

function problemListing(model: Model): Listing<ProblemSummary, ProblemSummary> {
  const items = problemsOf(model).sort(
    (left, right) =>
      SEVERITY_RANKS[left.severity] - SEVERITY_RANKS[right.severity] || byText(left.object, right.object),
  );
  return { items, textOf: (problem) => Object.values(problem).join(' '), rowOf: same };
}

function stateOf(model: Model, id: string): 'valid' | 'expiring' | 'expired' | 'unusable' | 'generated' {
  const served = model.certificates.get(id);
  if (typeof served !== 'object') return id === DEFAULT_CERTIFICATE ? 'generated' : 'unusable';
  const secondsLeft = served.notAfter - Date.now() / 1000;
  if (secondsLeft < 0) return 'expired';
  return secondsLeft < EXPIRY_WARNING_SECONDS ? 'expiring' : 'valid';
}

/** Those that are missing or end soonest come first. */
function certificateListing(model: Model): Listing<CertificateSummary & { id: string; hosts: string[] }, unknown> {
  const hosts = new Map([...model.certificates.entries()].map(([id]): [string, string[]] => [id, []]));
  for (const { name, handshake } of model.hosts.values()) {
    if (handshake?.kind === 'terminate' && name !== CATCH_ALL) hosts.get(handshake.certificate)?.push(name);
  }
  const items = [...hosts].map(([id, names]) => ({ id, hosts: names, ...summariseCertificate(model, id) }));
  const end = ({ expires, secret }: CertificateSummary): string => expires ?? (secret ? '' : 'never');
  return {
    items: items.sort((left, right) => byText(end(left), end(right)) || byText(left.id, right.id)),
    textOf: ({ id, hosts, names }) => [id, stateOf(model, id), ...hosts, ...names].join(' '),
    rowOf: ({ id, secret, source, expires, hosts }) => {
      const shown = hosts.sort().slice(0, MAX_HOSTS);
      return { secret, source, expires, state: stateOf(model, id), hosts: shown, hostCount: hosts.length };
    },
  };
}

const proxies: View = (source, query) => {
  const items = source.proxies().toSorted((left, right) => byText(left.id, right.id));
  const rowOf = ({ id, address, since, inSync, lagging }: ProxyStatus): unknown => ({
    id,
    address,
    since,
    inSync,
    lagging,
  });
  return pageOf({ items, textOf: ({ id, address }) => `${id} ${address}`, rowOf }, query);
};

/** Polled, so it must not grow with the model. */
const status: View = (source) => {
  const all = source.proxies();
  // Certificates expire without any change to the model.
  const revision = `${source.revision()}-${Math.floor(Date.now() / REFRESH_MS)}`;
  return { revision, proxies: all.length, inSync: all.filter(({ inSync }) => inSync).length };
};

const totals: View = ({ translation: { model, served } }) => {
  const severities = problemsOf(model).map(({ severity }) => severity);
  const states = [...model.certificates.entries()].map(([id]) => stateOf(model, id));
  return {
    ingresses: [...served.values()].length,
    hosts: [...model.hosts.values()].filter(({ name }) => name !== CATCH_ALL).length,
    errors: severities.filter((severity) => severity === 'error').length,
    warnings: severities.filter((severity) => severity === 'warning').length,
    certificates: states.filter((state) => state !== 'generated').length,
    ailingCertificates: states.filter((state) => state !== 'generated' && state !== 'valid').length,
  };
};

const explanation: View = async ({ translation, objects, scheduler }, query) => {
  const question = parseQuestion({
    url: query.get('url') ?? '',
    method: query.get('method') || undefined,
    headers: query.get('headers')?.match(/^.*\S.*$/gm) ?? [],
    clientAddress: query.get('client')?.trim() || undefined,
  });
  const routing = { ...translation, ingresses: objects.ingresses };
  await inSlices(rehearse(routing, question));
  return scheduler.whenConsistent(() => sectionsOf(explain(routing, question)));
};

export const VIEWS: ReadonlyMap<string, View> = new Map([
  ['/api/status', status],
  ['/api/totals', totals],
  ['/api/routes', ({ translation }, query) => pageOf(routeListing(translation.model), query)],
  ['/api/problems', ({ translation }, query) => pageOf(problemListing(translation.model), query)],
  ['/api/certificates', ({ translation }, query) => pageOf(certificateListing(translation.model), query)],
  ['/api/proxies', proxies],
  ['/api/explain', explanation],
]);
