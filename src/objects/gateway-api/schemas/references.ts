// How one object names another.
import type * as z from 'zod';
import { dnsLabel, port } from '../../schemas/fields.ts';
import { closedObject } from '../../schemas/validate.ts';
import type { ParentRef, Reference, ServiceRef } from '../types.ts';
import { GATEWAY_GROUP } from '../types.ts';
import { constraint, distinct, integerFrom, listUpTo } from './constraints.ts';
import { groupName, kindName, referredName, sectionName } from './names.ts';

export const LOCAL_REFERENCE_FIELDS = { group: groupName, kind: kindName, name: referredName };
export const REFERENCE_FIELDS = { ...LOCAL_REFERENCE_FIELDS, namespace: dnsLabel.optional() };

/** The fields of a reference whose group and kind may be left out. */
export function referenceFieldsFor(group: string, kind: string) {
  return { ...REFERENCE_FIELDS, group: groupName.default(group), kind: kindName.default(kind) };
}

export function serviceRefFields() {
  return { ...referenceFieldsFor('', 'Service'), port: port.optional() };
}

export function backendRefFields() {
  return { ...serviceRefFields(), weight: integerFrom(0, 1_000_000).default(1) };
}

export const serviceHasPort = constraint<ServiceRef>((ref, fault) => {
  const isService = ref.group === '' && ref.kind === 'Service';
  if (isService && ref.port === undefined) fault(['port'], "is missing. Add the number of the Service's port.");
});

type SectionRef = Reference & { sectionName?: string };

function targetOf({ group, kind, namespace, name }: Reference): string {
  return JSON.stringify([group, kind, namespace, name]);
}

/** An object may be named several times only by different sections. */
export function distinctSections<T extends SectionRef>(): z.core.$ZodCheck<T[]>[] {
  const wholeOrSections = constraint<T[]>((refs, fault) => {
    const bySection = new Set(refs.filter((ref) => ref.sectionName).map(targetOf));
    for (const [at, ref] of refs.entries()) {
      if (ref.sectionName || !bySection.has(targetOf(ref))) continue;
      fault(
        [at, 'sectionName'],
        'is missing, though another item names a section of that object. Add it, or keep one item.',
      );
    }
  });
  return [wholeOrSections, distinct('target and sectionName', (ref) => [targetOf(ref), ref.sectionName])];
}

export function parentRefsSchema(): z.ZodType<ParentRef[]> {
  const parent = closedObject({
    ...referenceFieldsFor(GATEWAY_GROUP, 'Gateway'),
    sectionName: sectionName.optional(),
    port: port.optional(),
  });
  return listUpTo(32, parent).check(...distinctSections<ParentRef>());
}
