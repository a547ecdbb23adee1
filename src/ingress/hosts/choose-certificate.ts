import type { Collection } from '../../incremental/collection.ts';
import type { Reader } from '../../incremental/reader.ts';
import { covers, DEFAULT_CERTIFICATE } from '../../model/certificate.ts';
import type { Problem, Reason } from '../../model/problem.ts';
import type { Coverage } from '../../references/certificates/key-pair.ts';
import { FIX_FOR_UNREADABLE } from '../../references/unreadable.ts';
import type { HostRule, TlsEntry } from '../parse/host-rule.ts';

export interface CertificateChoice {
  /** The Secret's key, or `DEFAULT_CERTIFICATE`. */
  id: string;
  problems: Problem[];
}

const MEANWHILE = 'The default certificate is served.';

type CoverageOf = (entry: TlsEntry) => Coverage | undefined;

function fits(pair: Coverage | undefined, host: string): boolean {
  return pair !== undefined && 'names' in pair && covers(pair, host);
}

/** The entry to blame where no certificate covers the host: first one whose Secret cannot be read, or has no names. */
function meantEntry(candidates: TlsEntry[], likeliest: TlsEntry | undefined, pairOf: CoverageOf): TlsEntry | undefined {
  const unread = candidates.find((entry) => 'unreadable' in (pairOf(entry) ?? {}));
  // Of a missing or unusable Secret, the names are not known.
  const mayCover = (entry: TlsEntry): boolean => !('names' in (pairOf(entry) ?? {}));
  const named = candidates.filter(({ secret }) => secret !== undefined);
  return unread ?? (likeliest ? [likeliest, ...named] : named).find(mayCover) ?? likeliest;
}

/** Why the entry does not give the host its certificate, if it does not. One without a Secret asks for the default. */
function faultsOf(hostRule: HostRule, entry: TlsEntry | undefined, pairOf: CoverageOf): Problem[] {
  const field = entry ? `${entry.field}.secretName` : 'spec.tls';
  const fault = (reason: Reason, message: string, fix: string): Problem[] => [
    { object: hostRule.ingress.values.owner, field, reason, message: `${message} ${MEANWHILE}`, fix },
  ];
  if (!entry) return fault('CertificateMismatch', `No entry lists or covers ${hostRule.host}.`, 'Add the host to one.');
  if (entry.secret === undefined) return [];
  const [pair, subject] = [pairOf(entry), `The Secret ${entry.secret}`];
  if (!pair) return fault('MissingSecret', `${subject} does not exist.`, 'Create it, or correct the name.');
  if ('unreadable' in pair) return fault('Unreadable', `${subject} cannot be read.`, FIX_FOR_UNREADABLE);
  if ('unusable' in pair) return fault('UnusableCertificate', `${subject} ${pair.unusable}.`, 'Issue it again.');
  if (fits(pair, hostRule.host)) return [];
  return fault(
    'CertificateMismatch',
    `${subject} does not cover ${hostRule.host}.`,
    'Issue it with that name as a SAN.',
  );
}

/** `chosen` lists or covers the host. `meant` is the same entry, or else the one that a problem should point to. */
export function entriesFor({ tls, host }: HostRule, pairOf: CoverageOf): { chosen?: TlsEntry; meant?: TlsEntry } {
  if (!tls || 'listed' in tls) return { chosen: tls?.listed, meant: tls?.listed };
  const chosen = tls.candidates.find((entry) => fits(pairOf(entry), host));
  return { chosen, meant: chosen ?? meantEntry(tls.candidates, tls.likeliest, pairOf) };
}

/** The oldest Ingress with a `tls` section decides. Nothing if none has one. `hostRules` are oldest first. */
export function chooseCertificate(
  read: Reader,
  coverage: Collection<Coverage>,
  hostRules: readonly HostRule[],
): CertificateChoice | undefined {
  const [hostRule, ...later] = hostRules.filter(({ tls, ingress }) => tls && !ingress.isCanary);
  if (!hostRule?.tls) return undefined;
  const pairOf: CoverageOf = ({ secret }) => (secret === undefined ? undefined : read.get(coverage, secret));
  const { chosen, meant } = entriesFor(hostRule, pairOf);
  const problems = [
    ...later.flatMap((other) => overridden(other, hostRule, meant)),
    ...faultsOf(hostRule, meant, pairOf),
  ];
  // A missing or unusable Secret keeps its id, so that open connections outlive its repair.
  const isMismatched = problems.some(({ reason }) => reason === 'CertificateMismatch');
  return { id: isMismatched ? DEFAULT_CERTIFICATE : (chosen?.secret ?? DEFAULT_CERTIFICATE), problems };
}

/** Tells a younger Ingress that the Secret which it names for the host is not the one in use. */
function overridden(hostRule: HostRule, winner: HostRule, chosen: TlsEntry | undefined): Problem[] {
  const listed = hostRule.tls && 'listed' in hostRule.tls ? hostRule.tls.listed : undefined;
  if (listed?.secret === undefined || listed.secret === chosen?.secret) return [];
  const message = `The older Ingress ${winner.ingress.key} decides the certificate of ${hostRule.host}.`;
  const fix = 'Name the same Secret in both, or remove one entry.';
  return [{ object: hostRule.ingress.values.owner, field: listed.field, reason: 'Overridden', message, fix }];
}
