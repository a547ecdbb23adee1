// The backends among which requests or connections are split.

import type { Backend } from '../../model/backend.ts';
import type { StreamShare } from '../../model/port.ts';
import { zonePreferenceOf } from '../../model/zones.ts';
import { nameOfBackend } from '../explain/summaries.ts';
import { type Detail, paired } from './change.ts';
import { detailsOf } from './details.ts';

export function describeSplit(shares: readonly StreamShare[]): string {
  const total = shares.reduce((sum, { weight }) => sum + weight, 0);
  const percent = (weight: number): string =>
    shares.length === 1 ? '' : ` (${Number(((100 * weight) / total).toPrecision(6))}%)`;
  const named = shares.map(
    ({ backend, weight }) => (backend ? nameOfBackend(backend) : 'no backend') + percent(weight),
  );
  return named.join(' and ') || 'no backend';
}

export function settingsView(backend: Backend): object {
  return { ...backend.settings, zonePreference: zonePreferenceOf(backend) };
}

/** What is compared of a backend. Its id and its label are left out, since they follow from the rest. */
export function backendView(backend: Backend | undefined): object | undefined {
  return backend && { name: nameOfBackend(backend), ...settingsView(backend) };
}

/** How the backends that both sides have are spoken to. One that comes or goes is told by the outcome. */
export function backendDetails(old: readonly StreamShare[], next: readonly StreamShare[]): Detail[] {
  const byName = (shares: readonly StreamShare[]): Map<string, Backend> =>
    new Map(shares.flatMap(({ backend }) => (backend ? [[nameOfBackend(backend), backend]] : [])));
  return paired(byName(old), byName(next)).flatMap(([name, before, after]) =>
    before && after ? detailsOf(settingsView(before), settingsView(after), [`backend ${name}`]) : [],
  );
}

/** Weights count by their proportion alone, and in any order. */
export function splitsAlike(old: readonly StreamShare[], next: readonly StreamShare[]): boolean {
  const spell = (shares: readonly StreamShare[]): string => {
    const total = shares.reduce((sum, { weight }) => sum + weight, 0);
    const parts = shares.map(({ backend, weight }) => `${backend && nameOfBackend(backend)} ${weight / total}`);
    return parts.sort().join();
  };
  return spell(old) === spell(next);
}

export function shareDetails(old: readonly StreamShare[], next: readonly StreamShare[]): Detail[] {
  const [was, is] = [old, next].map((shares) => `goes to ${describeSplit(shares)}`);
  const outcome = splitsAlike(old, next) ? [] : [{ what: 'outcome', old: was, new: is }];
  return [...outcome, ...backendDetails(old, next)];
}
