import type { Text } from './text.ts';

/** Edits apply in order, and names are in lower case. Setting a value that comes out empty removes the header. */
export type HeaderEdit =
  { action: 'remove'; name: string } | { action: 'set' | 'append'; name: string; value: Text; onlyOnSuccess?: true };

/** The statuses that `onlyOnSuccess` stands for. */
export const SUCCESS_STATUSES: readonly number[] = [200, 201, 204, 206, 301, 302, 303, 304, 307, 308];

export function setHeader(name: string, ...value: Text): HeaderEdit {
  return { action: 'set', name: name.toLowerCase(), value };
}

export function removeHeader(name: string): HeaderEdit {
  return { action: 'remove', name: name.toLowerCase() };
}
