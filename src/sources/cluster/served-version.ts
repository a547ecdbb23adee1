import { hasStatus } from '../../kubernetes/api-error.ts';
import type { ApiObject, ApiResource } from '../../objects/api-resource.ts';

/** The cluster serves a kind at none of the versions that Portico knows. */
export class NotInstalled extends Error {}

interface VersionSearch<R extends ApiObject> {
  /** Makes a cheap request, which fails with a 404 where nothing is served. */
  probe(resource: ApiResource<R>): Promise<unknown>;
  wasServed: boolean;
}

/** The kind at the newest version that the cluster serves. An older one may hide fields that the objects have. */
export async function newestServed<R extends ApiObject>(
  kind: ApiResource<R>,
  { probe, wasServed }: VersionSearch<R>,
): Promise<ApiResource<R>> {
  const versions = [kind.apiVersion, ...(kind.olderVersions ?? [])];
  // An upgrade between two probes can make all of them miss, and that must not look like a deleted CRD.
  for (const apiVersion of wasServed ? [...versions, ...versions] : versions) {
    const candidate = { ...kind, apiVersion };
    try {
      await probe(candidate);
      return candidate;
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
  }
  throw new NotInstalled();
}
