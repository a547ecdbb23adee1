// What becomes of a TLS connection that asks for a name, in one spelling.

import { GATEWAY_CERTIFICATE } from '../../gateway/certificates.ts';
import { type Certificate, type ClientCa, DEFAULT_CERTIFICATE } from '../../model/certificate.ts';
import { handshakeOnPort } from '../../model/match.ts';
import type { Model } from '../../model/model.ts';
import { certificateIdsOf, type Handshake } from '../../model/server-name.ts';
import { equal } from '../../support/equal.ts';
import type { Detail } from '../diff/change.ts';
import { detailsOf } from '../diff/details.ts';
import { findEntrance } from '../explain/matching.ts';
import { isAssumedCertificate } from '../gateways/assumed-certificates.ts';
import { splitEffect } from './backend-effects.ts';
import { evenData } from './spelling.ts';

export function clientCaEffect({ fingerprints, revocations, depth, isRequired = false }: ClientCa): object {
  return { certificates: fingerprints.toSorted(), revocations, depth, isRequired };
}

export function handshakeFor(model: Model, name: string): Handshake | undefined {
  const port = findEntrance(model, true)?.port;
  return port?.kind === 'tls' ? handshakeOnPort(model, port, name) : undefined;
}

function nameOfCertificate(id: string): string {
  if (id === DEFAULT_CERTIFICATE) return 'the default certificate';
  return `the Secret ${id.startsWith(GATEWAY_CERTIFICATE) ? id.slice(GATEWAY_CERTIFICATE.length) : id}`;
}

function modeOf(handshake: Handshake | undefined): string {
  if (handshake?.kind === 'terminate') return 'ended by the proxy';
  return handshake?.shares.some(({ backend }) => backend) ? 'passed through' : 'refused';
}

function handshakeEffect(model: Model, handshake: Handshake | undefined): unknown {
  if (handshake?.kind !== 'terminate') return evenData({ backends: splitEffect(handshake?.shares ?? []) });
  const { kind, id, certificate, moreCertificates, clientCa, ciphers, versions, stream, ...asWritten } = handshake;
  const port = findEntrance(model, true)?.port;
  const usual = port?.kind === 'tls' ? port.tls.parameters : undefined;
  return evenData({
    certificate: certificateIdsOf(handshake).map(nameOfCertificate),
    clientCa: clientCa && clientCaEffect(clientCa),
    ...usual,
    ...versions,
    ciphers: ciphers ?? usual?.ciphers,
    backends: stream && splitEffect(stream),
    ...asWritten,
  });
}

/** What is presented. Nothing where a Secret could not be seen, so that only its name can be compared. */
function chainsOf(model: Model, handshake: Handshake | undefined): string[] | undefined {
  const ids = handshake?.kind === 'terminate' ? certificateIdsOf(handshake) : [];
  const served = ids.map((id) => model.certificates.get(id) ?? 'self-signed');
  const isSeen = (one: (typeof served)[number]): one is Certificate =>
    one !== 'self-signed' && !isAssumedCertificate(one);
  if (served.some((one) => one !== 'self-signed' && !isSeen(one))) return undefined;
  return served.map((one) => (isSeen(one) ? one.chain : 'self-signed'));
}

export function detailsOfHandshakes(old: Model, next: Model, name: string): Detail[] {
  const [before, after] = [handshakeFor(old, name), handshakeFor(next, name)];
  if (modeOf(before) !== modeOf(after)) return [{ what: 'TLS', old: modeOf(before), new: modeOf(after) }];
  const details = detailsOf(handshakeEffect(old, before), handshakeEffect(next, after), ['tls']);
  const [was, is] = [chainsOf(old, before), chainsOf(next, after)];
  if (details.length > 0 || !was || !is || equal(was, is)) return details;
  return [{ what: 'tls, certificate', old: 'one certificate', new: 'another, under the same name' }];
}
