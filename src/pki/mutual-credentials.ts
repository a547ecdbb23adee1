import { ServerCredentials } from '@grpc/grpc-js';
import type { Identity } from './identity.ts';

/** Admits only clients that the identity's authorities have signed, and follows its changes. */
export class MutualCredentials extends ServerCredentials {
  constructor(identity: Identity) {
    super({ requestCert: true, rejectUnauthorized: true });
    // Without `ca`, Node would trust the public authorities.
    identity.follow((credentials) => this.updateSecureContextOptions(credentials.ca ? credentials : null));
  }

  _equals(other: ServerCredentials): boolean {
    return other === this;
  }
}
