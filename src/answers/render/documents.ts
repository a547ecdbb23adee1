import { dump } from 'js-yaml';
import { keyInFleet } from '../../model/fleet.ts';
import type { Draft, ResourceKind, Resources } from '../../xds/resource.ts';
import { placedIn } from '../../xds/resource.ts';
import { typeUrlOf } from '../../xds/wire.ts';

export const SECRET_FIELDS = new Set(['private_key', 'secret', 'fileVersion']);

const REDACTED = '[redacted]';

function redact(field: string, value: unknown): unknown {
  if (!SECRET_FIELDS.has(field) || value === undefined) return value;
  return typeof value === 'string' ? REDACTED : { inline_string: REDACTED };
}

function messageDocument(kind: ResourceKind, title: string, message: object): string {
  const plain: unknown = JSON.parse(JSON.stringify({ '@type': typeUrlOf(kind), ...message }, redact));
  return `---\n# ${kind}: ${title}\n${dump(plain, { lineWidth: -1 })}`;
}

/** What the Envoys of some zones get instead follows it, in documents of their own. */
export function documentOf(kind: ResourceKind, name: string, { message, byZone = [] }: Draft): string {
  const title = JSON.stringify(name);
  const variants = byZone.map((own) =>
    messageDocument(kind, `${title} in the zone ${JSON.stringify(own.zone)}`, own.message),
  );
  return messageDocument(kind, title, message) + variants.join('');
}

/** By name, which for a Gateway's follows that of its fleet. */
export function draftsOfKind(resources: Resources<Draft>, kind: ResourceKind): Map<string, Draft> {
  const ofKind = [...placedIn(resources)].filter((placed) => placed.kind === kind);
  return new Map(
    ofKind.flatMap(({ fleets, name, resource }) => fleets.map((fleet) => [keyInFleet(fleet, name), resource])),
  );
}
