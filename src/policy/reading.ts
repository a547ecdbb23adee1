// What the builders of a policy's fields share: where they are in the policy, and the objects that it refers to.

import type { Reader } from '../incremental/reader.ts';
import type { Backend } from '../model/backend.ts';
import type { Problem } from '../model/problem.ts';
import { objectKey } from '../objects/keys.ts';
import type { ReadonlyObjects } from '../objects/objects.ts';
import { POLICY_GROUP, ROUTE_POLICY } from '../objects/route-policy/schema.ts';
import { isGranted } from '../references/grants.ts';
import type { References } from '../references/references.ts';
import { resolveService } from '../references/services.ts';
import { makeBackend, PLAIN_SETTINGS } from '../references/targets.ts';
import { FIX_FOR_UNREADABLE, isUnreadable } from '../references/unreadable.ts';
import { ValueError } from '../references/value-error.ts';
import { InputFault } from '../support/errors.ts';

export interface PolicyLookups {
  objects: ReadonlyObjects;
  references: References;
  /** What the cluster's DNS puts after `NAME.NAMESPACE.svc`. */
  clusterDomain: string;
}

/** One policy, while it is being built. */
export interface PolicyReading extends PolicyLookups {
  read: Reader;
  namespace: string;
  name: string;
  /** For what does not break the policy. */
  tell(problem: Omit<Problem, 'object'>): void;
  /** It is a Gateway's or a ListenerSet's. */
  hasTargets: boolean;
}

/** A `ValueError`, with the field that holds the value. */
export class BrokenField extends InputFault {
  readonly field: string;
  readonly error: ValueError;

  constructor(field: string, error: ValueError) {
    super(error.message);
    this.field = field;
    this.error = error;
  }
}

/** Puts `step`, such as `.url` or `[2]`, before the field of any fault that `build` finds. */
export function inField<T>(step: string, build: () => T): T {
  try {
    return build();
  } catch (error) {
    if (error instanceof BrokenField) throw new BrokenField(step + error.field, error.error);
    throw error instanceof ValueError ? new BrokenField(step, error) : error;
  }
}

/** What `build` makes of one field of a mapping, if that is given. */
export function fromField<Holder, Name extends keyof Holder & string, T>(
  holder: Holder,
  name: Name,
  build: (value: NonNullable<Holder[Name]>) => T,
): undefined extends Holder[Name] ? T | undefined : T {
  const value = holder[name];
  return (value === undefined || value === null ? undefined : inField(`.${name}`, () => build(value))) as T;
}

export function fromItems<Item, T>(items: readonly Item[], build: (item: Item) => T): T[] {
  return items.map((item, at) => inField(`[${at}]`, () => build(item)));
}

interface NamedObject {
  name: string;
  namespace?: string;
}

/** The object's key. Throws if it is in another namespace without a grant, and never tells whether it exists. */
export function permittedKey({ read, references, namespace }: PolicyReading, kind: string, named: NamedObject): string {
  const to = { group: '', kind, name: named.name, namespace: named.namespace ?? namespace };
  const key = objectKey(to.namespace, to.name);
  if (isGranted(read, references.grants, { group: POLICY_GROUP, kind: ROUTE_POLICY, namespace }, to)) return key;
  throw new ValueError(
    `names the ${kind} ${key}, which no ReferenceGrant allows`,
    `Create one in ${to.namespace}, from the kind ${ROUTE_POLICY} of ${POLICY_GROUP} in ${namespace} to the kind ${kind}.`,
    'RefNotPermitted',
  );
}

export interface ContentsReference extends NamedObject {
  kind: 'Secret' | 'ConfigMap';
}

type Contents = { key: string; data: Record<string, string> };

function namedContents(reading: PolicyReading, { kind, ...named }: ContentsReference): Contents {
  const { read, objects } = reading;
  const key = permittedKey(reading, kind, named);
  const found = read.get(kind === 'Secret' ? objects.secrets : objects.configMaps, key);
  if (found) return { key, data: found.data };
  if (isUnreadable(read, objects, kind, key)) {
    throw new ValueError(`names the ${kind} ${key}, which cannot be read`, FIX_FOR_UNREADABLE, 'Unreadable');
  }
  throw new ValueError(`names the ${kind} ${key}, which does not exist`, 'Create it.', `Missing${kind}`);
}

export function namedSecret(reading: PolicyReading, named: NamedObject): Contents {
  return namedContents(reading, { ...named, kind: 'Secret' });
}

/** Makes what is wrong with an object's contents a fault of the field that names it. */
function within<T>(object: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    throw new ValueError(`names the ${object}, which ${error.message}`, error.fix, error.reason);
  }
}

export const withinSecret = <T>(key: string, read: () => T): T => within(`Secret ${key}`, read);

/** What `build` makes of the data of a Secret or ConfigMap. It is also given the object's kind and key. */
export function fromContents<T>(
  reading: PolicyReading,
  reference: ContentsReference,
  build: (data: Contents['data'], object: string) => T,
): T {
  const { key, data } = namedContents(reading, reference);
  const object = `${reference.kind} ${key}`;
  return within(object, () => build(data, object));
}

export function hasReadyPod(read: Reader, { hasEndpoints }: References, { target }: Backend): boolean {
  return target.kind !== 'pods' || read.require(hasEndpoints, target.key);
}

/** For a Service that stands in for others. Nothing while it is missing or has no ready pod, which breaks no policy. */
export function standInBackend(reading: PolicyReading, named: NamedObject & { port: number }): Backend | undefined {
  const { read, references } = reading;
  const service = permittedKey(reading, 'Service', named);
  if (read.get(references.services, service)?.type === 'ExternalName' && !references.options.fromFiles) {
    throw new ValueError(
      `names the Service ${service}, which is an ExternalName`,
      'Use a Service with EndpointSlices.',
    );
  }
  const resolution = resolveService(read, references, { service, port: String(named.port), onlyByNumber: true });
  if ('fault' in resolution) return undefined;
  const { place, target } = resolution;
  const backend = makeBackend(place, place.replace(/[/:]/g, '-'), target, PLAIN_SETTINGS);
  return hasReadyPod(read, references, backend) ? backend : undefined;
}
