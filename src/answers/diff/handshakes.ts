// What a Gateway does with the TLS connections for one name.

import { GATEWAY_CERTIFICATE } from '../../gateway/certificates.ts';
import type { Model } from '../../model/model.ts';
import { certificateIdsOf, type Handshake, streamOf, type Termination } from '../../model/server-name.ts';
import { timeOf } from '../explain/certificates.ts';
import { isAssumedCertificate } from '../gateways/assumed-certificates.ts';
import { type Detail, paired } from './change.ts';
import { detailsOf } from './details.ts';
import { describeSplit, shareDetails } from './shares.ts';

export interface ServedHandshake {
  model: Model;
  handshake: Handshake;
}

const secretOf = (id: string): string => id.slice(GATEWAY_CERTIFICATE.length);
const secretsOf = (termination: Termination): string => certificateIdsOf(termination).map(secretOf).join(' or ');

export function describeHandshake(handshake: Handshake): string {
  if (handshake.kind === 'passthrough') {
    return handshake.shares.length > 0 ? `passes through to ${describeSplit(handshake.shares)}` : 'is refused';
  }
  const { stream, clientCa } = handshake;
  return [
    `ends with the certificate in ${secretsOf(handshake)}`,
    ...(clientCa ? [`${clientCa.isRequired ? 'requires' : 'asks for'} the client's`] : []),
    ...(stream ? [`goes to ${describeSplit(stream)}`] : []),
  ].join(', and ');
}

/** By Secret. */
function certificateViews(model: Model, termination: Termination): Map<string, object> {
  const viewOf = (id: string): object => {
    const served = model.certificates.get(id);
    if (typeof served !== 'object' || isAssumedCertificate(served)) return {};
    return { names: served.names, expires: timeOf(served.notAfter), chain: served.chain, privateKey: served.key };
  };
  return new Map(certificateIdsOf(termination).map((id) => [secretOf(id), viewOf(id)]));
}

function terminationView(termination: Termination): object {
  const { kind, certificate, moreCertificates, id, stream, clientCa, ...rest } = termination;
  // The rest of a CA follows from its certificates.
  const clientCertificates = clientCa && {
    required: clientCa.isRequired === true,
    ca: clientCa.certificates,
    revocations: clientCa.revocations,
  };
  return { secret: secretsOf(termination), clientCertificates, ...rest };
}

export function handshakeDetails(old: ServedHandshake, next: ServedHandshake): Detail[] {
  const [before, after] = [old.handshake, next.handshake];
  const [was, is] = [streamOf(before), streamOf(after)];
  if (before.kind !== after.kind || Boolean(was) !== Boolean(is)) {
    return [{ what: 'outcome', old: describeHandshake(before), new: describeHandshake(after) }];
  }
  const ofStream = was && is ? shareDetails(was, is) : [];
  if (before.kind !== 'terminate' || after.kind !== 'terminate') return ofStream;
  const renewals = paired(certificateViews(old.model, before), certificateViews(next.model, after)).flatMap(
    ([secret, one, other]) => (one && other ? detailsOf(one, other, [`certificate in ${secret}`]) : []),
  );
  return [...ofStream, ...detailsOf(terminationView(before), terminationView(after)), ...renewals];
}
