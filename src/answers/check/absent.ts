// Files seldom hold every Service and Secret that they name, so those are told once, and not at each place.
import { counted, someOf } from '../terminal.ts';
import type { Finding, ObjectReport } from './report.ts';

/** Whether the finding only says that the files lack an object. A name that is probably misspelt is more than that. */
export function isMerelyAbsent({ absent, fix }: Finding): boolean {
  return absent !== undefined && !fix?.startsWith('Did you mean');
}

/** Such as `Not in these files: 2 Services (a/b, a/c), 1 Secret (a/d).` */
export function absentSentence(objects: readonly ObjectReport[], mostNames: number): string | undefined {
  const absent = new Set(objects.flatMap(({ findings }) => findings.filter(isMerelyAbsent)).map((one) => one.absent));
  const parts = ['Service', 'Secret', 'ConfigMap'].flatMap((kind) => {
    const keys = [...absent].flatMap((id) => (id?.startsWith(`${kind} `) ? id.slice(kind.length + 1) : []));
    if (keys.length === 0) return [];
    return counted(keys.length, kind) + (mostNames > 0 ? ` (${someOf(keys.sort(), mostNames)})` : '');
  });
  return parts.length > 0 ? `Not in these files: ${parts.join(', ')}.` : undefined;
}

export function withoutAbsent(objects: readonly ObjectReport[]): ObjectReport[] {
  return objects.map((object) => ({ ...object, findings: object.findings.filter((one) => !isMerelyAbsent(one)) }));
}
