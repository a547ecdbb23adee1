const PEM = /-----BEGIN[\s\S]*?(-----END[A-Z ]*-----|$)/g;
/** A text value in protobuf's debug form, which may be cut short. */
const DUMPED_VALUE = /\b(inline_string|inline_bytes|string_value|value):\s*"(?:[^"\\]|\\.)*("|\\?$)/gs;

/** Envoy may quote a resource that it rejects, with the keys and password hashes in it. */
export function redactEnvoyMessage(message: string): string {
  return message.replace(DUMPED_VALUE, '$1: [redacted]').replace(PEM, '[redacted]');
}
