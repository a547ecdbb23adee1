import { TYPE_URL_PREFIX } from '../../protobuf/schema.ts';
import type { Duration, Messages, Packed, TypedExtensionConfig } from './generated.ts';

/** A message as the content of an `Any`. */
export function pack<T extends keyof Messages>(type: T, message: Messages[T]): Packed {
  return { '@type': TYPE_URL_PREFIX + type, ...message };
}

/** Envoy finds an extension by its type; the name is a label. */
export function extension<T extends keyof Messages>(
  name: string,
  type: T,
  message: Messages[T],
): Required<TypedExtensionConfig> {
  return { name, typed_config: pack(type, message) };
}

export function seconds(count: number): Duration {
  return `${count}s`;
}
