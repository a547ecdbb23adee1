import { objectKey } from '../../sources/objects.ts';
import type { Translated } from '../survey/survey.ts';
import type { Findings } from './findings.ts';

const CLOSED = /^the (route|host) is closed: /;

/** An Ingress with no fault of its own is still closed by a bad guard in the ConfigMap, or in a neighbour on its host. */
export function checkClosedByOthers({ translation }: Translated, findings: Findings): void {
  const isCulprit = (kind: 'Ingress' | 'ConfigMap', key: string): boolean =>
    findings.of(kind, key).some(({ closes }) => closes);
  const closedSettings = findings.keysOf('ConfigMap').some((key) => isCulprit('ConfigMap', key));
  const byHost = new Map<string, string[]>();
  for (const [key, { sites }] of translation.served.entries()) {
    for (const { host } of sites) {
      const keys = byHost.get(host) ?? [];
      keys.push(key);
      byHost.set(host, keys);
    }
  }

  const victims: [key: string, message: string][] = [];
  for (const [host, keys] of byHost) {
    const culprits = new Set(keys.filter((key) => isCulprit('Ingress', key)));
    if (culprits.size === 0 && !closedSettings) continue;
    for (const { action, origin } of translation.model.hosts.get(host)?.routes ?? []) {
      const scope = action.kind === 'reply' ? CLOSED.exec(action.cause)?.[1] : undefined;
      if (action.kind !== 'reply' || scope === undefined) continue;
      // What a route's own Ingress lacks in files is a warning there already.
      const isOthersFault = scope === 'host' || action.cause.includes(' in ConfigMap ');
      const hit = scope === 'host' ? keys : [objectKey(origin.namespace, origin.ingress)];
      for (const key of isOthersFault ? hit : []) {
        if (!culprits.has(key)) victims.push([key, `Its requests get ${action.status}, since ${action.cause}.`]);
      }
    }
  }
  for (const [key, message] of victims) {
    const fix = 'Mend the object that closes it.';
    findings.add('Ingress', key, { severity: 'error', reason: 'RoutesClosed', field: '', message, fix, closes: true });
  }
}
