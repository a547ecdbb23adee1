export const ZONE_LABEL = 'topology.kubernetes.io/zone';

/** A zone is named by that label's value. */
export function isZoneName(text: string): boolean {
  return /^[a-z0-9]([-\w.]{0,61}[a-z0-9])?$/i.test(text);
}
