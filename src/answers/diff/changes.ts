import type { Collection } from '../../incremental/collection.ts';
import { ONLY } from '../../incremental/reader.ts';
import { CATCH_ALL, DEFAULT_CERTIFICATE, type Host, type Stream } from '../../model/host.ts';
import type { Model } from '../../model/model.ts';
import { equal } from '../../support/equal.ts';
import { endpointsOf, nameOf, summariseCertificate } from '../explain/summaries.ts';
import { type Change, paired, typeOf } from './change.ts';
import { detailsOf } from './details.ts';
import { backendView, routeChanges } from './routes.ts';

const mapOf = <T>(collection: Collection<T>): Map<string, T> => new Map(collection.entries());

function certificateView(model: Model, id: string): object {
  const { secret, source, names, expires } = summariseCertificate(model, id);
  const served = model.certificates.get(id);
  const pair = typeof served === 'object' ? { chain: served.chain, privateKey: served.key } : {};
  return { secret, source, names, expires, ...pair };
}

function tlsView(model: Model, { handshake }: Host): object | undefined {
  if (handshake?.kind !== 'terminate') return handshake && { passedThroughTo: backendView(handshake.backend) };
  const { kind, certificate, ...rest } = handshake;
  return { ...certificateView(model, certificate), ...rest };
}

function hostChanges(old: Model, next: Model): Change[] {
  const hosts = paired(mapOf(old.hosts), mapOf(next.hosts)).sort(([left], [right]) => (left < right ? -1 : 1));
  return hosts.flatMap(([name, before, after]) => {
    const host = name === CATCH_ALL ? '*' : name;
    const details = detailsOf(before && tlsView(old, before), after && tlsView(next, after), ['tls']);
    const own: Change = { type: typeOf(before, after), subject: 'host', host, details };
    const routes = equal(before?.routes, after?.routes)
      ? []
      : routeChanges(host, before?.routes ?? [], after?.routes ?? []);
    return own.type === 'changed' && details.length === 0 ? routes : [own, ...routes];
  });
}

function podsByBackend(model: Model): Map<string, string[]> {
  const entries = [...model.backends.values()].map((backend): [string, string[]] => {
    const pods = endpointsOf(model, backend).map(
      ({ address, port, weight }) => `${address}:${port}${weight === undefined ? '' : ` (weight ${weight})`}`,
    );
    return [nameOf(backend), pods.sort()];
  });
  return new Map(entries);
}

/** A backend that comes or goes is told by the routes that use it. */
function backendChanges(old: Model, next: Model): Change[] {
  return paired(podsByBackend(old), podsByBackend(next)).flatMap(([name, before, after]): Change[] => {
    const details = before && after ? detailsOf(before, after, ['pods']) : [];
    return details.length > 0 ? [{ type: 'changed', subject: 'backend', name, details }] : [];
  });
}

function portChanges(old: Model, next: Model): Change[] {
  const byPort = ({ streams }: Model): Map<string, Stream> =>
    new Map(streams.get(ONLY)?.map((stream) => [`${stream.port}/${stream.protocol}`, stream]));
  const view = (stream: Stream): object => ({ ...stream, backend: backendView(stream.backend) });
  return paired(byPort(old), byPort(next)).flatMap(([name, before, after]): Change[] => {
    const change: Change = { type: typeOf(before, after), subject: 'port', name, details: [] };
    const only = before && after ? undefined : (before ?? after);
    if (only) return [{ ...change, summary: `goes to ${nameOf(only.backend)}` }];
    const details = detailsOf(before && view(before), after && view(after));
    return details.length > 0 ? [{ ...change, details }] : [];
  });
}

function settingsChanges(old: Model, next: Model): Change[] {
  const view = (model: Model): object => ({
    ...model.edge.get(ONLY),
    defaultCertificate: certificateView(model, DEFAULT_CERTIFICATE),
  });
  const details = detailsOf(view(old), view(next));
  return details.length > 0 ? [{ type: 'changed', subject: 'settings', details }] : [];
}

export function changesBetween(old: Model, next: Model): Change[] {
  return [settingsChanges, hostChanges, backendChanges, portChanges].flatMap((find) => find(old, next));
}
