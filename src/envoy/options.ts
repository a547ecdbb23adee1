import type { Collection } from '../incremental/collection.ts';
import type { KeyPair } from '../model/backend.ts';

/** What the configuration depends on besides the model. */
export interface RenderOptions {
  /** Where the sidecar checks passwords, on Envoy's loopback. */
  sidecarPort: number;
  /** Put every filter chain into the HTTPS listener, instead of sending each by FCDS. */
  inlineChains?: boolean;
  /** Stands in for a missing certificate. Without it, such a secret has no key, as in `portico render`. */
  selfSigned?: KeyPair;
  /** While it has a value, hosts get no scopes, so that a cold start can send the rest first. */
  holdScopes?: Collection<true>;
}
