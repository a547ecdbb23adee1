import {
  defaultSourceOf,
  type SecretFault,
  type SecretUse,
  timeOf,
  useOfDefault,
  useOfHost,
  type Validity,
  validityOf,
} from '../answers/explain/certificates.ts';
import type { CertificateSummary } from '../answers/explain/explanation.ts';
import { handshakingHost } from '../answers/explain/handshake.ts';
import { hostsOfMainFleet } from '../answers/explain/matching.ts';
import type { Routing } from '../answers/explain/routing.ts';
import { covers } from '../model/certificate.ts';
import { CATCH_ALL, type Host } from '../model/host.ts';
import { handshakeOfHost } from '../model/model.ts';
import { byText, type Listing } from './paging.ts';

const MAX_HOSTS = 5;

/** `generated` is the self-signed certificate, where no other has been asked for. */
export type CertificateState = Validity | SecretFault['state'] | 'generated';

/** The worst first. */
const STATES: CertificateState[] = [
  'expired',
  'not-yet-valid',
  'missing',
  'unusable',
  'mismatched',
  'expiring',
  'valid',
  'generated',
];

interface Item {
  /** Absent for the self-signed certificate. */
  use?: SecretUse;
  isDefault: boolean;
  state: CertificateState;
  hosts: string[];
}

export interface CertificateRow extends Omit<CertificateSummary, 'names'> {
  /** Set in place of `secret` for the default certificate. */
  defaultSecret?: string;
  state: Exclude<CertificateState, 'missing'>;
  /** As `state`, but it tells a missing Secret from an unusable one. */
  condition: CertificateState;
  fix?: string;
  /** RFC 3339. The dates and names are the Secret's own, never a stand-in's. */
  starts?: string;
  names: string[];
  hosts: string[];
  hostCount: number;
}

function stateOf(use: SecretUse | undefined, now: number): CertificateState {
  if (use?.fault) return use.fault.state;
  return use?.certificate ? validityOf(use.certificate, now) : 'generated';
}

/** The state of the certificate that a host asks for, which may be the default one. */
export function stateOfHost(routing: Routing, host: Host, now: number): CertificateState {
  const own = useOfHost(routing, host);
  const use = own ?? useOfDefault(routing);
  const isUncovered = !own && use?.certificate && host.name !== CATCH_ALL && !covers(use.certificate, host.name);
  return isUncovered ? 'mismatched' : stateOf(use, now);
}

/** An item for each Secret, a second for the hosts that it fails to cover, and one for the default certificate. */
export function certificatesOf(routing: Routing, now: number): Item[] {
  const fallback = useOfDefault(routing);
  const forDefault: Item = { use: fallback, isDefault: true, state: stateOf(fallback, now), hosts: [] };
  const items = new Map<string, Item>();
  for (const host of hostsOfMainFleet(routing.model)) {
    if (handshakeOfHost(routing.model, host)?.kind !== 'terminate' || host.name === CATCH_ALL) continue;
    const use = useOfHost(routing, host);
    if (!use) {
      forDefault.hosts.push(host.name);
      continue;
    }
    const state = stateOf(use, now);
    const key = `${use.secret} ${state}`;
    const item = items.get(key) ?? { use, isDefault: false, state, hosts: [] };
    item.hosts.push(host.name);
    items.set(key, item);
  }
  return [...items.values(), forDefault];
}

function worstFirst(left: Item, right: Item): number {
  const endOf = ({ use }: Item): number => use?.certificate?.notAfter ?? 0;
  return (
    STATES.indexOf(left.state) - STATES.indexOf(right.state) ||
    endOf(left) - endOf(right) ||
    byText(left.use?.secret ?? '', right.use?.secret ?? '')
  );
}

function rowOf(routing: Routing, { use, isDefault, state, hosts }: Item): CertificateRow {
  const { secret, certificate, fault } = use ?? {};
  return {
    ...(isDefault ? { defaultSecret: secret } : { secret }),
    source: isDefault || fault ? defaultSourceOf(routing) : 'secret',
    state: state === 'missing' ? 'unusable' : state,
    condition: state,
    fault: fault?.clause,
    fix: fault?.fix,
    starts: certificate && timeOf(certificate.notBefore),
    expires: certificate && timeOf(certificate.notAfter),
    names: certificate?.names.slice(0, MAX_HOSTS) ?? [],
    hosts: hosts.sort().slice(0, MAX_HOSTS),
    hostCount: hosts.length,
  };
}

function textOf({ use, isDefault, state, hosts }: Item): string {
  const label = state === 'generated' ? 'generated self-signed' : `${state} ${state.replaceAll('-', ' ')}`;
  const names = use?.certificate?.names ?? [];
  return [isDefault ? 'default' : '', use?.secret, label, use?.fault?.clause, ...hosts, ...names].join(' ');
}

export function certificateListing(routing: Routing, now: number): Listing<Item, CertificateRow> {
  return {
    items: certificatesOf(routing, now).sort(worstFirst),
    textOf,
    concerning({ question, hasScheme }) {
      const host = handshakingHost(routing.model, question.serverName);
      return ({ hosts, isDefault }) => (host ? hosts.includes(host.name) : hasScheme && isDefault);
    },
    rowOf: (item) => rowOf(routing, item),
  };
}
