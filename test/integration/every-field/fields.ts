// Which fields of proto/ a set of messages uses.
import protobuf from 'protobufjs';
import protojson from 'protobufjs/ext/protojson.js';
import { schema, TYPE_URL_PREFIX } from '../../../src/protobuf/schema.ts';
import type { Typed } from './variants.ts';

/** Protobuf's own types, and those of the discovery service, which no dump shows. */
const NOT_CONFIGURATION = /^\.(google|envoy\.service\.discovery)\./;

/** One spelling for each value, and no field that has its default. Throws on a field that proto/ lacks. */
export function canonical({ type, message }: Typed, options = {}) {
  const reflected = schema.lookupType(type);
  const json = JSON.parse(JSON.stringify(message));
  return protojson.toJson(reflected, protojson.fromJson(reflected, json, options));
}

function typesIn(namespace: protobuf.NamespaceBase): protobuf.Type[] {
  const children = namespace.nestedArray.filter((child) => child instanceof protobuf.Namespace);
  return children.flatMap((child) => (child instanceof protobuf.Type ? [child, ...typesIn(child)] : typesIn(child)));
}

function visit(type: protobuf.Type, json, used: Set<protobuf.ReflectionObject>): void {
  if (type.fullName === '.google.protobuf.Any') {
    visit(schema.lookupType(json['@type'].slice(TYPE_URL_PREFIX.length)), json, used);
  }
  if (NOT_CONFIGURATION.test(type.fullName)) return;
  used.add(type);
  for (const field of type.fieldsArray) {
    const value = json[field.jsonName];
    if (value === undefined) continue;
    used.add(field);
    if (!(field.resolvedType instanceof protobuf.Type)) continue;
    const items = field.map || field.repeated ? Object.values(value) : [value];
    for (const item of items) visit(field.resolvedType, item, used);
  }
}

/**
 * The full names of the fields, and of the empty messages, that no draft uses. A default value is no use: Envoy
 * would not show it, so a wrong number would pass.
 */
export function unusedBy(drafts: Typed[]): string[] {
  const used = new Set<protobuf.ReflectionObject>();
  for (const draft of drafts) visit(schema.lookupType(draft.type), canonical(draft), used);
  const isEmpty = (type: protobuf.Type): boolean => type.fieldsArray.length + type.nestedArray.length === 0;
  const declared = typesIn(schema)
    .filter(({ fullName }) => !NOT_CONFIGURATION.test(fullName))
    .flatMap((type): protobuf.ReflectionObject[] => (isEmpty(type) ? [type] : type.fieldsArray));
  return declared.filter((part) => !used.has(part)).map(({ fullName }) => fullName.slice(1));
}
