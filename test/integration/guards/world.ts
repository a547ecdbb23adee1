// A Portico that has each guard on each kind of host, and the echo servers behind it.
import assert from 'node:assert/strict';
import type { Response } from '../../rig/client.ts';
import type { EchoOptions, Seen } from '../../rig/echo.ts';
import { FilePortico } from '../../rig/files.ts';
import { type LoopbackBackend, startEcho } from '../../rig/loopback.ts';
import { ingressObject } from '../../rig/objects.ts';
import { type Guard, guardedPath } from './guards.ts';
import { CONFIG_FLAG, guardSecrets, settings } from './objects.ts';

export interface Witness extends LoopbackBackend {
  /** Every request so far. */
  seen: Omit<Seen, 'backend'>[];
}

export async function startWitness(name: string, options?: EchoOptions): Promise<Witness> {
  const witness: Witness = { ...(await startEcho(name, options)), seen: [] };
  const record = witness.echo.record.bind(witness.echo);
  witness.echo.record = (details) => {
    witness.seen.push(details);
    return record(details);
  };
  return witness;
}

const NAMES = ['app', 'open', 'auth', 'mirror', 'pages'] as const;
export type Witnesses = Record<(typeof NAMES)[number], Witness>;

export async function startWitnesses(): Promise<Witnesses> {
  const asAuthService = { requires: { 'x-token': 'valid' }, headers: { 'x-user': 'ada' } };
  const started = NAMES.map(async (name) => [name, await startWitness(name, name === 'auth' ? asAuthService : {})]);
  return Object.fromEntries(await Promise.all(started));
}

export const urlOf = ({ port }: LoopbackBackend): string => `http://127.0.0.1:${port}`;

/** A Host for each kind of rule that the guard is on. */
export function hostsOf({ name, isOfHandshake, isOfHost }: Guard): Record<string, string> {
  const named = { exact: `${name}.test`, wildcard: `any.${name}.test`, alias: `${name}.alias` };
  return isOfHandshake || isOfHost ? named : { ...named, 'host-less': 'unknown.example' };
}

/** An open Ingress has `/` of each host, so that a request that misses the guard is served. */
function ingressesOf(guard: Guard, extras: Guard['annotations']): object[] {
  const { name } = guard;
  const annotations = { 'enable-global-auth': false, ...extras, ...guard.annotations };
  const guarded = {
    service: 'app',
    paths: [{ path: guard.rule ?? guardedPath(guard), type: 'ImplementationSpecific' }],
  };
  const open = { service: 'open', annotations: { 'enable-global-auth': false } };
  const [host, wildcard] = [`${name}.test`, `*.${name}.test`];
  const withAlias = { ...annotations, 'server-alias': `${name}.alias` };
  return [
    { name: `${name}-open`, hosts: [host, wildcard], ...open },
    { name: `${name}-exact`, host, ...guarded, annotations: withAlias },
    { name: `${name}-wildcard`, host: wildcard, ...guarded, annotations },
    ...('host-less' in hostsOf(guard) ? [{ name: `${name}-host-less`, ...guarded, annotations }] : []),
  ].map((short) => ingressObject(short));
}

export function startGuarded(
  witnesses: Witnesses,
  guards: Guard[],
  config: Record<string, string>,
  extras: Guard['annotations'] = {},
): Promise<FilePortico> {
  const open = { service: 'open', annotations: { 'enable-global-auth': false } };
  const objects = [
    ...Object.values(witnesses).flatMap(({ objects }) => objects),
    ...guardSecrets(),
    ingressObject({ name: 'open', host: 'open.test', ...open }),
    ingressObject({ name: 'open-host-less', ...open }),
    ...guards.flatMap((guard) => ingressesOf(guard, extras)),
  ];
  return FilePortico.start({ 'objects.yaml': objects, 'settings.yaml': [settings(config)] }, [CONFIG_FLAG]);
}

export function internalHeadersIn({ headers = {} }: Pick<Response | Seen, 'headers'>): string[] {
  return Object.keys(headers).filter((name) => name.startsWith('x-portico-'));
}

export function assertNoneOf(faults: string[]): void {
  assert.ok(faults.length === 0, `${faults.length} faults, such as:\n${faults.slice(0, 12).join('\n')}`);
}
