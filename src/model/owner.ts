export interface ObjectRef {
  /** As in its manifest. */
  kind: string;
  /** `namespace/name`, or the bare name of a cluster-wide object. */
  key: string;
}

/** The part of an object that asks for something. */
export interface Origin {
  object: ObjectRef;
  /** Such as `spec.rules[0].http.paths[1].path`, `metadata.annotations[NAME]` or `data[KEY]`. Empty for the whole. */
  field: string;
}

/** The key under which the model lists an object's problems. */
export function ownerKey(object: ObjectRef): string {
  return `${object.kind} ${object.key}`;
}
