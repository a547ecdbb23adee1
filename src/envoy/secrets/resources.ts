import { feed } from '../../incremental/feed.ts';
import type { ClientCa } from '../../model/certificate.ts';
import { keyInFleet } from '../../model/fleet.ts';
import type { Handshake } from '../../model/server-name.ts';
import type { Resources } from '../../xds/resource.ts';
import { caSecret, certificateSecret } from '../names.ts';
import type { Rendering } from '../rendering.ts';
import { caHolder, certificateHolder } from './holders.ts';
import { renderOidcSecrets } from './oidc.ts';
import { renderPasswordFiles } from './password-files.ts';
import { caDraft, certificateDraft } from './tls.ts';

/** Certificates, the CAs of clients' certificates, and the secrets of logins. Each goes only to the fleets that use it. */
export function renderSecrets<T>(rendering: Rendering<T>): Resources<T> {
  const { graph, model, options, place } = rendering;
  const certificates = graph.derive('certificateSecrets', model.certificates, (served, read, id) => {
    const draft = certificateDraft(id, served, options.selfSigned);
    const fleets = read.require(model.certificateFleets, id);
    return draft && [place(fleets, 'secrets', certificateSecret(id), { ...draft, holder: certificateHolder(id) })];
  });
  const caUse = (
    fleet: string,
    handshake?: Handshake,
  ): [string, { fleet: string; ca: ClientCa; certificate: string }][] => {
    if (handshake?.kind !== 'terminate' || !handshake.clientCa) return [];
    const { clientCa: ca, certificate } = handshake;
    return [[keyInFleet(fleet, ca.id), { fleet, ca, certificate }]];
  };
  const caUses = graph.group(
    'caUses',
    feed(model.serverNames, ({ fleet, handshake }) => caUse(fleet, handshake)),
    feed(model.ports, (port) => (port.kind === 'tls' ? caUse(port.fleet, port.defaultHandshake) : [])),
  );
  const authorities = graph.derive('caSecrets', caUses, ([use]) => {
    if (!use) return undefined;
    const { fleet, ca, certificate } = use;
    return [place([fleet], 'secrets', caSecret(ca.id), { ...caDraft(ca), holder: caHolder(ca.id, certificate) })];
  });
  return [certificates, authorities, renderPasswordFiles(rendering), renderOidcSecrets(rendering)];
}
