/** Fills `Objects` from somewhere, and keeps them current. */
export interface Source {
  /** Resolves once every listed kind has been written to the inputs in full. */
  start(): Promise<void>;
  stop(): Promise<void>;
}
