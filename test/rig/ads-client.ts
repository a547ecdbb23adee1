// Speaks ADS as any program could, and not only as Envoy would.

import { type ChannelCredentials, Client, credentials } from '@grpc/grpc-js';
import { encode } from '../../src/protobuf/encode.ts';
import { schema } from '../../src/protobuf/schema.ts';
import { ADS_SERVICE } from '../../src/xds/wire.ts';

const RESPONSE = schema.lookupType('envoy.service.discovery.v3.DeltaDiscoveryResponse');
const serialize = (request: object): Buffer =>
  Buffer.from(encode('envoy.service.discovery.v3.DeltaDiscoveryRequest', request));

export function openAdsStream(
  port: number,
  security: ChannelCredentials = credentials.createInsecure(),
  serverName?: string,
) {
  const client = new Client(`127.0.0.1:${port}`, security, {
    'grpc.use_local_subchannel_pool': 1,
    'grpc.enable_http_proxy': 0,
    ...(serverName && { 'grpc.ssl_target_name_override': serverName }),
  });
  const { path } = ADS_SERVICE.DeltaAggregatedResources;
  const call = client.makeBidiStreamRequest(path, serialize, (bytes) => RESPONSE.decode(bytes));
  const received = [];
  call.on('data', (response) => received.push(response)).on('error', () => {});
  return { client, call, received };
}
