import type { Collection } from '../incremental/collection.ts';
import type { Input } from '../incremental/input.ts';
import type { Backend, Endpoint } from './backend.ts';
import type { Edge } from './edge.ts';
import type { Host, ServedCertificate, Stream } from './host.ts';
import type { Problem } from './problem.ts';

/** All that is served, kept current. Both the proxy's configuration and every answer to a person come from it. */
export interface Model {
  /** One value. */
  edge: Collection<Edge>;
  /** By name. `CATCH_ALL` is always there. */
  hosts: Collection<Host>;
  /** One value. */
  streams: Collection<Stream[]>;
  /** Every backend in use, by id. */
  backends: Collection<Backend>;
  /** The ready addresses of each backend whose target is pods, by the backend's id. */
  endpoints: Collection<Endpoint[]>;
  /** Every certificate in use, by id. `DEFAULT_CERTIFICATE` is always there. */
  certificates: Collection<ServedCertificate>;
  /** By `ownerKey`. */
  problems: Collection<Problem[]>;
  /** Problems found only after the model was built, under any key. They join `problems`. */
  lateProblems: Input<{ problems: Problem[] }>;
}
