// The attempts to reach a pod, for the log. filters/attempts.ts has kept all but the last in metadata.
import { celFormat, celMetadata, celString } from './cel.ts';

/** CEL for a list that ends in a comma, or is empty. */
function earlier(list: 'addresses' | 'statuses'): string {
  const { isSet, value } = celMetadata('metadata', 'attempts', list);
  return `(${isSet}?${value}:'')`;
}

export const ATTEMPTED_ADDRESSES = `${celFormat(earlier('addresses'))}%UPSTREAM_HOST%`;

/** Envoy tells a gRPC client of a failed attempt under the status 200. */
const FAILED_FOR_GRPC =
  "response.code==200&&'grpc-status' in response.headers&&response.code_details.startsWith('upstream_')";

const LAST_STATUS = `${FAILED_FOR_GRPC}?(response.code_details.contains('timeout')?'504':'502'):string(response.code)`;

/** `missing` stands where no pod was asked, or the client left first. */
export function attemptedStatuses(missing: string): string {
  const last = `has(upstream.address)&&has(response.code)&&response.code>0?(${LAST_STATUS}):${celString(missing)}`;
  return celFormat(`${earlier('statuses')}+(${last})`);
}
