import type { Collection } from '../../incremental/collection.ts';
import type { Reader } from '../../incremental/reader.ts';
import { covers, DEFAULT_CERTIFICATE } from '../../model/host.ts';
import type { Problem, Reason } from '../../model/problem.ts';
import type { Site, TlsEntry } from '../site.ts';
import { FIX_FOR_UNREADABLE } from '../unreadable.ts';
import type { Coverage } from './key-pair.ts';

export interface CertificateChoice {
  /** The Secret's key, or `DEFAULT_CERTIFICATE`. */
  id: string;
  problems: Problem[];
}

const MEANWHILE = 'The default certificate is served.';

/** The oldest Ingress with a `tls` section decides; without one there is no choice. `sites` are oldest first. */
export function chooseCertificate(
  read: Reader,
  coverage: Collection<Coverage>,
  sites: readonly Site[],
): CertificateChoice | undefined {
  const [site, ...later] = sites.filter(({ tls, ingress }) => tls && !ingress.isCanary);
  if (!site?.tls) return undefined;
  const fits = ({ secret }: TlsEntry): boolean => {
    const pair = secret === undefined ? undefined : read.get(coverage, secret);
    return pair !== undefined && 'names' in pair && covers(pair, site.host);
  };
  const isUnread = ({ secret }: TlsEntry): boolean => 'unreadable' in ((secret && read.get(coverage, secret)) || {});
  const entry = 'listed' in site.tls ? site.tls.listed : site.tls.candidates.find(fits);
  const problems = later.flatMap((other) => overridden(other, site, entry));
  const fault = (field: string, reason: Reason, message: string, fix: string): void => {
    problems.push({ object: site.ingress.values.owner, field, reason, message: `${message} ${MEANWHILE}`, fix });
  };

  const unread = 'candidates' in site.tls && !entry ? site.tls.candidates.find(isUnread) : undefined;
  if (unread) {
    fault(
      `${unread.field}.secretName`,
      'Unreadable',
      `The Secret ${unread.secret} cannot be read.`,
      FIX_FOR_UNREADABLE,
    );
  } else if (!entry) {
    fault('spec.tls', 'CertificateMismatch', `No entry lists or covers ${site.host}.`, 'Add the host to one.');
  }
  if (entry?.secret === undefined) return { id: DEFAULT_CERTIFICATE, problems };
  const [field, subject] = [`${entry.field}.secretName`, `The Secret ${entry.secret}`];
  const pair = read.get(coverage, entry.secret);
  if (!pair) fault(field, 'MissingSecret', `${subject} does not exist.`, 'Create it, or correct the name.');
  else if ('unreadable' in pair) fault(field, 'Unreadable', `${subject} cannot be read.`, FIX_FOR_UNREADABLE);
  else if ('unusable' in pair) fault(field, 'UnusableCertificate', `${subject} ${pair.unusable}.`, 'Issue it again.');
  else if (!fits(entry)) {
    fault(field, 'CertificateMismatch', `${subject} does not cover ${site.host}.`, 'Issue it with that name as a SAN.');
    return { id: DEFAULT_CERTIFICATE, problems };
  }
  // A missing or unusable Secret keeps its id, so that open connections outlive its repair.
  return { id: entry.secret, problems };
}

function overridden(site: Site, winner: Site, chosen: TlsEntry | undefined): Problem[] {
  const listed = site.tls && 'listed' in site.tls ? site.tls.listed : undefined;
  if (listed?.secret === undefined || listed.secret === chosen?.secret) return [];
  const message = `The older Ingress ${winner.ingress.key} decides the certificate of ${site.host}.`;
  const fix = 'Name the same Secret in both, or remove one entry.';
  return [{ object: site.ingress.values.owner, field: listed.field, reason: 'Overridden', message, fix }];
}
