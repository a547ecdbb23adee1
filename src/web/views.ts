// What the page's script asks for. Each answer is worked out from the model when it is asked, and nothing is kept.

import { explain, warmRegexCache } from '../answers/explain/explain.ts';
import { hostsOfMainFleet } from '../answers/explain/matching.ts';
import { parseQuestion } from '../answers/explain/question.ts';
import { sectionsOf } from '../answers/explain/sections.ts';
import { CATCH_ALL } from '../model/host.ts';
import { inSlices } from '../support/slices.ts';
import type { ProxyStatus } from '../xds/connection.ts';
import { certificateListing, certificatesOf } from './certificate-rows.ts';
import { byText, pageOf } from './paging.ts';
import { problemListing, problemsOf } from './problem-rows.ts';
import { routeListing } from './route-listing.ts';
import type { PageSource } from './source.ts';

type View = (source: PageSource, query: URLSearchParams) => unknown;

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

const totals: View = (source) => {
  const { routing } = source;
  const now = Date.now();
  const severities = problemsOf(source, now).map(({ severity }) => severity);
  const states = certificatesOf(routing, now)
    .map(({ state }) => state)
    .filter((state) => state !== 'generated');
  return {
    ingresses: [...routing.served.values()].length,
    hosts: hostsOfMainFleet(routing.model).filter(({ name }) => name !== CATCH_ALL).length,
    errors: severities.filter((severity) => severity === 'error').length,
    warnings: severities.filter((severity) => severity === 'warning').length,
    certificates: states.length,
    ailingCertificates: states.filter((state) => state !== 'valid').length,
    expiringCertificates: states.filter((state) => state === 'expiring').length,
  };
};

const explanation: View = async ({ routing, scheduler }, query) => {
  const question = parseQuestion({
    url: query.get('url') ?? '',
    method: query.get('method') || undefined,
    headers: query.get('headers')?.match(/^.*\S.*$/gm) ?? [],
    clientAddress: query.get('client')?.trim() || undefined,
  });
  await inSlices(warmRegexCache(routing, question));
  return scheduler.whenConsistent(() => sectionsOf(explain(routing, question)));
};

export const VIEWS: ReadonlyMap<string, View> = new Map([
  ['/api/totals', totals],
  ['/api/routes', ({ routing }, query) => pageOf(routeListing(routing, Date.now()), query)],
  ['/api/problems', (source, query) => pageOf(problemListing(source, Date.now()), query)],
  ['/api/certificates', ({ routing }, query) => pageOf(certificateListing(routing, Date.now()), query)],
  ['/api/proxies', proxies],
  ['/api/explain', explanation],
]);
