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
import { findEntrance, hostsOfMainFleet } from '../answers/explain/matching.ts';
import type { Routing } from '../answers/explain/routing.ts';
import { listenerSecretsOf } from '../answers/gateways/certificates.ts';
import { covers } from '../model/certificate.ts';
import { CATCH_ALL, type Host, spellHostName } from '../model/host.ts';
import { namesFor } from '../model/match.ts';
import { handshakeOfHost, type Model } from '../model/model.ts';
import { certificateIdsOf, type Handshake } from '../model/server-name.ts';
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
  /** Set where listeners name the Secret. Their `hosts` are spelt as in the model. */
  gateways?: Set<string>;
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
  /** The first few whose listeners name the Secret. Nothing stands in for a faulty one there. */
  gateways?: string[];
  gatewayCount?: number;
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

/** Of a listener's certificates, Envoy presents one that covers the name, or else the first. */
export function listenerTlsOf(
  model: Model,
  handshake: Handshake | undefined,
  name: string,
  now: number,
): { tls?: Handshake['kind']; certificate?: CertificateState } {
  if (handshake?.kind !== 'terminate') return { tls: handshake?.kind };
  const served = certificateIdsOf(handshake)
    .map((id) => model.certificates.get(id))
    .filter((one) => typeof one === 'object');
  const covering = served.find((one) => name === CATCH_ALL || covers(one, spellHostName(name)));
  const state = covering ? validityOf(covering, now) : 'mismatched';
  return { tls: 'terminate', certificate: state };
}

function listenerItemsOf(routing: Routing, now: number, ofHosts: ReadonlyMap<string, Item>): Item[] {
  const items = new Map<string, Required<Item>>();
  for (const { use, gateway, hostName } of listenerSecretsOf(routing)) {
    const state = stateOf(use, now);
    const key = `${use.secret} ${state}`;
    // The shared Gateway's hosts are listed with the Ingresses'.
    if (gateway === routing.gatewayApi?.shared?.key && ofHosts.has(key)) continue;
    const item = items.get(key) ?? { use, isDefault: false, state, hosts: [], gateways: new Set() };
    if (!item.hosts.includes(hostName)) item.hosts.push(hostName);
    item.gateways.add(gateway);
    items.set(key, item);
  }
  return [...items.values()];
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
  const ofListeners = listenerItemsOf(routing, now, items);
  // From files, a Gateway may have taken the Ingresses' port.
  return [...items.values(), ...ofListeners, ...(findEntrance(routing.model, true) ? [forDefault] : [])];
}

function worstFirst(left: Item, right: Item): number {
  const endOf = ({ use }: Item): number => use?.certificate?.notAfter ?? 0;
  return (
    STATES.indexOf(left.state) - STATES.indexOf(right.state) ||
    endOf(left) - endOf(right) ||
    byText(left.use?.secret ?? '', right.use?.secret ?? '')
  );
}

const spellListenerHost = (name: string): string => (name === CATCH_ALL ? 'any host' : spellHostName(name));

function rowOf(routing: Routing, { use, isDefault, state, hosts, gateways }: Item): CertificateRow {
  const { secret, certificate, fault } = use ?? {};
  return {
    ...(isDefault ? { defaultSecret: secret } : { secret }),
    source: isDefault || (fault && !gateways) ? defaultSourceOf(routing) : 'secret',
    state: state === 'missing' ? 'unusable' : state,
    condition: state,
    fault: fault?.clause,
    fix: fault?.fix,
    starts: certificate && timeOf(certificate.notBefore),
    expires: certificate && timeOf(certificate.notAfter),
    names: certificate?.names.slice(0, MAX_HOSTS) ?? [],
    hosts: hosts.sort().slice(0, MAX_HOSTS).map(spellListenerHost),
    hostCount: hosts.length,
    gateways: gateways && [...gateways].sort().slice(0, MAX_HOSTS),
    gatewayCount: gateways?.size,
  };
}

function textOf({ use, isDefault, state, hosts, gateways }: Item): string {
  const label = state === 'generated' ? 'generated self-signed' : `${state} ${state.replaceAll('-', ' ')}`;
  const names = use?.certificate?.names ?? [];
  const users = [...hosts.map(spellListenerHost), ...(gateways ?? [])];
  return [isDefault ? 'default' : '', use?.secret, label, use?.fault?.clause, ...users, ...names].join(' ');
}

export function certificateListing(routing: Routing, now: number): Listing<Item, CertificateRow> {
  return {
    items: certificatesOf(routing, now).sort(worstFirst),
    textOf,
    concerning({ question, hasScheme }) {
      const host = handshakingHost(routing.model, question.serverName);
      const wider = namesFor(question.serverName).filter((name) => hasScheme || name !== CATCH_ALL);
      return ({ hosts, isDefault, gateways }) => {
        if (gateways) return wider.some((name) => hosts.includes(name));
        return host ? hosts.includes(host.name) : hasScheme && isDefault;
      };
    },
    rowOf: (item) => rowOf(routing, item),
  };
}
