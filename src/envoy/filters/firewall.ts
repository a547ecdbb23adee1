import { idOfFirewall, mayBlock } from '../../model/firewall.ts';
import { composite, compositeForRoute } from '../api/filters.ts';
import type { GrpcService } from '../api/generated.ts';
import { execute } from '../api/matchers.ts';
import { pack, seconds } from '../api/pack.ts';
import { escapeFormat, UNTOUCHED } from '../formats/formats.ts';
import { firewallCluster } from '../names.ts';
import type { Filter } from './filter.ts';

/** The firewall gives up sooner, and says why. */
const VERDICT_TIMEOUT = seconds(10);

/** One that only detects answers before its rules run. This is what it costs each request if it hangs. */
const RECEIPT_TIMEOUT = seconds(0.5);

/** For about a second, so that a firewall that is just starting costs no request. */
const UNTIL_IT_LISTENS: GrpcService['retry_policy'] = {
  retry_on: 'connect-failure',
  num_retries: 10,
  retry_back_off: { base_interval: seconds(0.05), max_interval: seconds(0.25) },
};

/** It sends only the request's headers. The firewall answers with what else it wants to see. */
export const firewall: Filter = {
  name: 'firewall',
  idleUnlessTold: true,
  sharedSwitch: 'seldom-used',
  config: () => composite({}),
  forRoute({ route: { firewall: own, origin }, formats }) {
    if (!own) return undefined;
    const owner = origin ? `${origin.object.kind} ${origin.object.key}` : '-';
    const named = own.transactionId && formats.format(own.transactionId, UNTOUCHED);
    const processor = pack('envoy.extensions.filters.http.ext_proc.v3.ExternalProcessor', {
      grpc_service: {
        envoy_grpc: { cluster_name: firewallCluster(idOfFirewall(own)), authority: 'firewall' },
        initial_metadata: [
          { key: 'portico-owner', value: escapeFormat(owner) },
          ...(named ? [{ key: 'portico-transaction-id', value: named }] : []),
        ],
        retry_policy: mayBlock(own) ? UNTIL_IT_LISTENS : undefined,
      },
      processing_mode: { response_header_mode: 'SKIP' },
      allow_mode_override: true,
      request_attributes: ['request.protocol'],
      route_cache_action: 'RETAIN',
      message_timeout: mayBlock(own) ? VERDICT_TIMEOUT : RECEIPT_TIMEOUT,
      failure_mode_allow: !mayBlock(own),
      status_on_error: { code: 503 },
    });
    return compositeForRoute({ on_no_match: execute('inspect', processor) });
  },
};
