// What the page's script asks for. Each answer is worked out from the model when it is asked, and nothing is kept.

import { explain, warmRegexCache } from '../answers/explain/explain.ts';
import { parseQuestion } from '../answers/explain/question.ts';
import type { Routing } from '../answers/explain/routing.ts';
import { sectionsOf } from '../answers/explain/sections.ts';
import { MAIN_FLEET } from '../model/fleet.ts';
import { CATCH_ALL } from '../model/host.ts';
import { inSlices } from '../support/slices.ts';
import type { ProxyStatus } from '../xds/connection.ts';
import { certificateListing, certificatesOf } from './certificate-rows.ts';
import { byText, pageOf } from './paging.ts';
import { problemListing, problemsOf } from './problem-rows.ts';
import { routeListing } from './route-listing.ts';
import type { PageSource } from './source.ts';

type View = (source: PageSource, query: URLSearchParams) => unknown;

/** So many are offered in the explain box. Any other can be typed. */
const MAX_GATEWAY_NAMES = 200;

const gatewayOf = (fleet: string): string | undefined => (fleet === MAIN_FLEET ? undefined : fleet);

const proxies: View = (source, query) => {
  const items = source.proxies().toSorted((left, right) => byText(left.id, right.id));
  const rowOf = ({ id, fleet, address, since, inSync, lagging }: ProxyStatus): unknown => ({
    id,
    gateway: gatewayOf(fleet),
    address,
    since,
    inSync,
    lagging,
  });
  return pageOf({ items, textOf: ({ id, fleet, address }) => [id, gatewayOf(fleet), address].join(' '), rowOf }, query);
};

/** Nothing where there is no Gateway. */
function gatewayTotals({ gatewayApi }: Routing): object | undefined {
  const names = [...(gatewayApi?.gateways.entries() ?? [])].map(([key]) => key).sort();
  if (!gatewayApi || names.length === 0) return undefined;
  const routes = Object.values(gatewayApi.routes).reduce((sum, ofKind) => sum + [...ofKind.values()].length, 0);
  return { gateways: names.length, gatewayNames: names.slice(0, MAX_GATEWAY_NAMES), routes };
}

function countHosts({ model }: Routing): number {
  const ofGateways = [...model.serverNames.values()].filter(({ fleet }) => fleet !== MAIN_FLEET);
  const names = [...model.hosts.values(), ...ofGateways].map(({ name }) => name).filter((name) => name !== CATCH_ALL);
  return new Set(names).size;
}

const totals: View = (source) => {
  const { routing } = source;
  const now = Date.now();
  const severities = problemsOf(source, now).map(({ severity }) => severity);
  const states = certificatesOf(routing, now)
    .map(({ state }) => state)
    .filter((state) => state !== 'generated');
  return {
    ingresses: [...routing.served.values()].length,
    hosts: countHosts(routing),
    ...gatewayTotals(routing),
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
    gateway: query.get('gateway')?.trim() || undefined,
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
