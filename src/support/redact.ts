const PEM = /-----BEGIN[\s\S]*?(-----END[A-Z ]*-----|$)/g;
/** A whole message in protobuf's debug form, which begins with this mark and may be cut short. */
const DUMP = /goo\.gle\/debug\w+.*?(: (?=Proto constraint validation failed)|$)/gs;
/** A text value in the same form without the mark. */
const DUMPED_VALUE = /\b(inline_string|inline_bytes|string_value|value):\s*"(?:[^"\\]|\\.)*("|\\?$)/gs;

/** Envoy may quote a resource that it rejects, with the keys and password hashes in it. */
export function redactEnvoyMessage(message: string): string {
  return message.replace(DUMP, '[redacted]$1').replace(DUMPED_VALUE, '$1: [redacted]').replace(PEM, '[redacted]');
}
