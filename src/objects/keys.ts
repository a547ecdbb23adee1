// An object's key is `namespace/name`, or the bare name of a cluster-wide object.

export function objectKey(namespace: string, name: string): string {
  return `${namespace}/${name}`;
}

export function splitKey(key: string): [namespace: string, name: string] {
  const slash = key.indexOf('/');
  return [key.slice(0, slash), key.slice(slash + 1)];
}

const NAMESPACED_KEY = /^[a-z0-9][-a-z0-9]{0,62}\/[a-z0-9][-a-z0-9.]{0,252}$/;

/** Whether a Secret, ConfigMap or Service could have this key. Keys come from annotations, so they may be anything. */
export function isNamespacedKey(key: string): boolean {
  return NAMESPACED_KEY.test(key);
}
