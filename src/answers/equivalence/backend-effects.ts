// Backends and splits, by where requests end up and how they are sent.

import type { Backend, BackendSettings, BackendTls, PodsTarget } from '../../model/backend.ts';
import { CIPHER_SUITES } from '../../model/cipher-suites.ts';
import type { StreamShare } from '../../model/port.ts';
import type { Share } from '../../model/route.ts';
import { zonePreferenceOf } from '../../model/zones.ts';
import { equal } from '../../support/equal.ts';
import { nameOfBackend } from '../explain/summaries.ts';
import { evenData, inTextOrder } from './spelling.ts';

export interface BackendEffect extends BackendSettings {
  name: string;
  zonePreference?: PodsTarget['prefersZone'];
}

export interface ShareEffect {
  backend?: BackendEffect;
  fraction: number;
  affinityTag?: string;
}

function nameOfTarget(backend: Backend): string {
  const { target } = backend;
  if (target.kind === 'pods') return nameOfBackend(backend);
  if (target.kind === 'anyHost') return 'the host that is asked for';
  const servers = target.servers.map(
    ({ address, port, weight }) => `${address}:${port}${weight === undefined ? '' : ` (weight ${weight})`}`,
  );
  return servers.sort().join(', ') + (target.absolute ? ' (absolute)' : '');
}

function withDefaults({ parameters = { minVersion: '1.2', maxVersion: '1.3' }, ...tls }: BackendTls): BackendTls {
  return { ...tls, parameters: { ...parameters, ciphers: parameters.ciphers ?? [...CIPHER_SUITES] } };
}

export function backendEffect(backend: Backend): BackendEffect {
  const { settings } = backend;
  // Which policy asks for a check makes no difference to a request.
  const healthCheck = settings.healthCheck && { ...settings.healthCheck, policy: '' };
  const tls = settings.tls && withDefaults(settings.tls);
  return { name: nameOfTarget(backend), ...settings, healthCheck, tls, zonePreference: zonePreferenceOf(backend) };
}

export function splitEffect(shares: readonly (Share | StreamShare)[]): ShareEffect[] {
  const sides: { side: Omit<ShareEffect, 'fraction'>; weight: number }[] = [];
  for (const share of shares.filter(({ weight }) => weight > 0)) {
    const affinityTag = 'affinityTag' in share ? share.affinityTag : undefined;
    const side = { backend: share.backend && backendEffect(share.backend), affinityTag };
    const earlier = sides.find((other) => equal(evenData(other.side), evenData(side)));
    if (earlier) earlier.weight += share.weight;
    else sides.push({ side, weight: share.weight });
  }
  const total = sides.reduce((sum, { weight }) => sum + weight, 0);
  return sides
    .map(({ side, weight }) => ({ ...side, fraction: weight / total }))
    .sort((left, right) => inTextOrder(left.backend?.name ?? '', right.backend?.name ?? ''));
}
