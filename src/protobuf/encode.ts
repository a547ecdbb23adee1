import protobuf from 'protobufjs';
import { schema, TYPE_URL_PREFIX } from './schema.ts';

// Encodes protobuf's JSON form straight to bytes. It is as strict as protobufjs's own protojson, with which a test
// compares it, but it builds no intermediate messages, sorts map keys, and encodes a shared constant only once.

type Json = Record<string, unknown>;
type Write = (writer: protobuf.Writer, value: unknown) => void;

const [VARINT, FIXED64, DELIMITED] = [0, 1, 2];
const tag = (id: number, wireType: number): number => (id << 3) | wireType;

const constants = new WeakMap<object, Uint8Array | undefined>();

/** Marks a message that never changes, so that its bytes are reused wherever it occurs. */
export function constant<T extends object>(message: T): T {
  constants.set(message, undefined);
  return message;
}

const partsOfJoined = new WeakMap<object, readonly object[]>();

/** A message whose one field is a map, from parts that never change and share no key. Each part is encoded only once. */
export function joinedMaps<T>(parts: readonly { map: Record<string, T> }[]): { map: Record<string, T> } {
  const whole = {
    get map(): Record<string, T> {
      return Object.fromEntries(parts.flatMap(({ map }) => Object.entries(map)));
    },
  };
  partsOfJoined.set(whole, parts);
  return constant(whole);
}

function bytesOfConstant(write: Write, message: object): Uint8Array {
  let bytes = constants.get(message);
  if (!bytes) {
    const parts = partsOfJoined.get(message)?.map((part) => bytesOfConstant(write, part));
    bytes = parts ? Buffer.concat(parts) : Uint8Array.from(finish(write, message));
    constants.set(message, bytes);
  }
  return bytes;
}

function wholeNumber(value: unknown, max: number): number {
  if (typeof value === 'number' && Number.isInteger(value) && value >= 0 && value <= max) return value;
  throw new Error(`${value} is not a whole number up to ${max}`);
}

function text(value: unknown): string {
  if (typeof value === 'string' && value.isWellFormed()) return value;
  throw new Error('it is not well-formed text');
}

const SCALARS: Record<string, [wireType: number, write: Write]> = {
  string: [DELIMITED, (writer, value) => writer.string(text(value))],
  bool: [VARINT, (writer, value) => writer.bool(value === true)],
  double: [FIXED64, (writer, value) => writer.double(Number(value))],
  uint32: [VARINT, (writer, value) => writer.uint32(wholeNumber(value, 2 ** 32 - 1))],
  int32: [VARINT, (writer, value) => writer.int32(wholeNumber(value, 2 ** 31 - 1))],
  uint64: [VARINT, (writer, value) => writer.uint64(wholeNumber(value, Number.MAX_SAFE_INTEGER))],
  int64: [VARINT, (writer, value) => writer.int64(wholeNumber(value, Number.MAX_SAFE_INTEGER))],
};

function writeMap(writer: protobuf.Writer, id: number, map: Json, write: Write): void {
  for (const key of Object.keys(map).sort()) {
    if (map[key] === undefined) continue;
    writer.uint32(tag(id, DELIMITED)).fork().uint32(tag(1, DELIMITED)).string(text(key));
    write(writer.uint32(tag(2, DELIMITED)), map[key]);
    writer.ldelim();
  }
}

function writeStructValue(writer: protobuf.Writer, value: unknown): void {
  writer.fork();
  if (typeof value === 'number') writer.uint32(tag(2, FIXED64)).double(value);
  else if (typeof value === 'string') writer.uint32(tag(3, DELIMITED)).string(text(value));
  else if (typeof value === 'boolean') writer.uint32(tag(4, VARINT)).bool(value);
  else if (Array.isArray(value)) {
    writer.uint32(tag(6, DELIMITED)).fork();
    for (const item of value) writeStructValue(writer.uint32(tag(1, DELIMITED)), item);
    writer.ldelim();
  } else {
    writeMap(writer.uint32(tag(5, DELIMITED)).fork(), 1, value as Json, writeStructValue);
    writer.ldelim();
  }
  writer.ldelim();
}

/** The types whose JSON form is not an object of their fields. */
const WELL_KNOWN: Record<string, Write> = {
  '.google.protobuf.Struct': (writer, value) => writeMap(writer, 1, value as Json, writeStructValue),
  '.google.protobuf.Duration'(writer, value) {
    const milliseconds = wholeNumber(Math.round(Number.parseFloat(text(value)) * 1000), Number.MAX_SAFE_INTEGER);
    if (milliseconds >= 1000) writer.uint32(tag(1, VARINT)).int64(Math.floor(milliseconds / 1000));
    if (milliseconds % 1000 > 0) writer.uint32(tag(2, VARINT)).uint32((milliseconds % 1000) * 1e6);
  },
  '.google.protobuf.Any'(writer, value) {
    const url = text((value as Json)['@type']);
    writer.uint32(tag(1, DELIMITED)).string(url).uint32(tag(2, DELIMITED)).fork();
    writerNamed(url.slice(TYPE_URL_PREFIX.length))(
      writer,
      url.endsWith('.StringValue') ? (value as Json).value : value,
    );
    writer.ldelim();
  },
};

function delimited(type: protobuf.Type): Write {
  let write: Write | undefined;
  return (writer, value) => {
    // Types refer to each other in cycles, so each is compiled only when it is first met.
    write ??= writerNamed(type.fullName.slice(1));
    if (typeof value !== 'object' || value === null || !constants.has(value)) {
      write(writer.fork(), value);
      writer.ldelim();
      return;
    }
    writer.bytes(bytesOfConstant(write, value));
  };
}

/** It throws only when the field is set, so that the rest of its message stays usable. */
function lacking({ fullName, type }: protobuf.Field): Write {
  return () => {
    throw new Error(`${fullName.slice(1)} has the type ${type}, which the encoder lacks. Add it to SCALARS`);
  };
}

function valueWriter(field: protobuf.Field): [wireType: number, write: Write] {
  const { resolvedType, type } = field;
  if (resolvedType instanceof protobuf.Type) return [DELIMITED, delimited(resolvedType)];
  if (!resolvedType) return SCALARS[type] ?? [VARINT, lacking(field)];
  const numberOf = (value: unknown): unknown => (typeof value === 'string' ? resolvedType.values[value] : value);
  return [VARINT, (writer, value) => writer.uint32(wholeNumber(numberOf(value), 2 ** 31))];
}

function fieldWriter(field: protobuf.Field): Write {
  const [wireType, write] = valueWriter(field);
  const key = tag(field.id, wireType);
  if (field.map) return (writer, map) => writeMap(writer, field.id, map as Json, write);
  if (!field.repeated) return (writer, value) => write(writer.uint32(key), value);
  return (writer, list) => {
    for (const item of list as unknown[]) write(writer.uint32(key), item);
  };
}

function compile(type: protobuf.Type): Write {
  const wrapped = type.fullName.startsWith('.google.protobuf.') && type.fields.value;
  const special = WELL_KNOWN[type.fullName] ?? (wrapped && fieldWriter(wrapped));
  if (special) return special;
  const choiceOf = ({ partOf }: protobuf.Field): number => (partOf ? 1 << type.oneofsArray.indexOf(partOf) : 0);
  const fields = new Map(
    type.fieldsArray.map((field) => [field.name, { write: fieldWriter(field), choice: choiceOf(field) }]),
  );
  return (writer, message) => {
    let chosen = 0;
    for (const name in message as Json) {
      const value = (message as Json)[name];
      if (value === undefined || name === '@type') continue;
      const field = fields.get(name);
      if (!field) throw new Error(`${type.name} has no field ${name}`);
      if (chosen & field.choice) throw new Error(`${type.name}.${name} excludes another field that is set`);
      chosen |= field.choice;
      field.write(writer, value);
    }
  };
}

const writers = new Map<string, Write>();

function writerNamed(typeName: string): Write {
  let write = writers.get(typeName);
  if (!write) {
    write = compile(schema.lookupType(typeName));
    writers.set(typeName, write);
  }
  return write;
}

function finish(write: Write, message: unknown): Uint8Array {
  const writer = protobuf.Writer.create();
  write(writer, message);
  return writer.finish();
}

/** Throws on an unknown field, two members of a oneof, or a value out of range. `undefined` leaves a field out. */
export function encode(typeName: string, message: object): Uint8Array {
  return finish(writerNamed(typeName), message);
}
