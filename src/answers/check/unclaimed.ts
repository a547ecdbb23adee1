// What `check` says of the objects of Gateway API that Portico would give no status.

import type { ObjectRef } from '../../model/owner.ts';
import { orphaningsOf } from '../gateways/orphans.ts';
import type { Inventory } from '../survey/inventory.ts';
import type { Survey } from '../survey/survey.ts';
import { someOf } from '../terminal.ts';
import type { Finding, ObjectReport } from './report.ts';

export function orphanFindings(object: ObjectRef, inventory: Inventory): Finding[] {
  return orphaningsOf(object, inventory).map((fault) => ({ severity: 'error', ...fault }));
}

export function skippedGatewayNotes(reports: readonly ObjectReport[], { inventory }: Survey): string[] {
  const skipped = reports.filter(({ verdict }) => verdict === 'skipped');
  if (skipped.length === 0) return [];
  const isElsewhere = !inventory.cluster && !skipped.some(({ kind }) => kind === 'GatewayClass');
  const why = isElsewhere
    ? "these files hold no Gateway that uses them. Add the Gateway's file, or give --with-cluster."
    : "no Gateway of Portico's uses them. To check another controller's classes, give --gateway-controller-name.";
  const names = someOf(skipped.map(({ kind, name }) => `${kind} ${name}`));
  return [`Skipped ${names}: ${why}`];
}
