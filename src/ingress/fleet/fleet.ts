import type { Edge } from '../../model/edge.ts';
import type { Problem } from '../../model/problem.ts';
import type { ControllerOptions } from '../controller-options.ts';
import { accessLogOf, hasErrorLog } from '../features/access-log.ts';
import { clientAddressOf } from '../features/client-address.ts';
import { compressionOf } from '../features/compression.ts';
import { allowsUnderscores, connectionOptions as options, streamAttemptsOf } from '../features/connections.ts';
import { rateLimitOptions } from '../features/rate-limit.ts';
import { redirectPortsOf } from '../features/redirect-ports.ts';
import { edgeTlsOf } from '../features/tls.ts';
import { traceExportOf } from '../features/tracing.ts';
import { type Values, valueIn } from '../options/values.ts';

export function edgeOf(settings: Values, controller: ControllerOptions): { edge: Edge; problems: Problem[] } {
  const problems: Problem[] = [];
  const keepAlive = valueIn(settings, options.keepAlive);
  const allowsAnyName = !valueIn(settings, options.ignoreInvalid);
  const edge: Edge = {
    httpPort: controller.httpPort,
    httpsPort: controller.httpsPort,
    tlsOffloaded: controller.tlsOffloaded,
    redirectPorts: redirectPortsOf(settings, controller, problems),
    ipv6: controller.ipv6 && !valueIn(settings, options.disableIpv6),
    ipv6Disabled: valueIn(settings, options.disableIpv6),
    ...clientAddressOf(settings),
    ...edgeTlsOf(settings),
    http2: valueIn(settings, options.http2),
    maxConcurrentStreams: valueIn(settings, options.streams),
    allowUnderscores: allowsUnderscores(settings),
    allowDots: allowsAnyName,
    generateRequestId: valueIn(settings, options.requestId),
    maxRequestHeaderKb: valueIn(settings, options.headerBuffers),
    headerTimeoutSeconds: valueIn(settings, options.headerTimeout),
    idleTimeoutSeconds: keepAlive || options.keepAlive.fallback,
    maxRequestsPerConnection: keepAlive === 0 ? 1 : valueIn(settings, options.keepAliveRequests),
    streamTimeoutSeconds: valueIn(settings, options.streamTimeout),
    streamAttempts: streamAttemptsOf(settings),
    namesServer: valueIn(settings, options.serverTokens),
    rateLimitStatus: valueIn(settings, rateLimitOptions.status),
    compression: compressionOf(settings),
    accessLog: accessLogOf(settings, problems),
    errorLog: hasErrorLog(settings),
    tracing: traceExportOf(settings),
    metrics: controller.metrics,
  };
  return { edge, problems };
}
