// An OTLP collector on loopback that keeps the spans it is sent.
import { promisify } from 'node:util';
import { Server, ServerCredentials } from '@grpc/grpc-js';
import protobuf from 'protobufjs';
import { LOOPBACK } from '../../rig/loopback.ts';

const EXPORT = '/opentelemetry.proto.collector.trace.v1.TraceService/Export';

const REQUEST = protobuf
  .parse(`
    syntax = "proto3";
    message Request { repeated ResourceSpans resource_spans = 1; }
    message ResourceSpans { Resource resource = 1; repeated ScopeSpans scope_spans = 2; }
    message Resource { repeated KeyValue attributes = 1; }
    message KeyValue { string key = 1; AnyValue value = 2; }
    message AnyValue { string string_value = 1; }
    message ScopeSpans { repeated Span spans = 2; }
    message Span { bytes trace_id = 1; bytes span_id = 2; bytes parent_span_id = 4; string name = 5; }`)
  .root.lookupType('Request');

export interface Span {
  service: string;
  name: string;
  trace: string;
  id: string;
  /** Empty for the first span of a trace. */
  parent: string;
}

export interface Collector {
  port: number;
  spans: Span[];
  close(): void;
}

const hex = (bytes: Uint8Array): string => Buffer.from(bytes).toString('hex');

function spansIn({ resource, scopeSpans }): Span[] {
  const service = resource.attributes.find(({ key }) => key === 'service.name')?.value.stringValue;
  return scopeSpans
    .flatMap(({ spans }) => spans)
    .map(({ name, traceId, spanId, parentSpanId }) => ({
      service,
      name,
      trace: hex(traceId),
      id: hex(spanId),
      parent: hex(parentSpanId),
    }));
}

export async function startCollector(): Promise<Collector> {
  const spans: Span[] = [];
  const server = new Server();
  const receive = ({ request }, answer): void => {
    spans.push(...request.resourceSpans.flatMap(spansIn));
    answer(null, {});
  };
  const decode = (bytes: Buffer) => REQUEST.decode(bytes);
  server.register(EXPORT, receive, () => Buffer.alloc(0), decode, 'unary');
  const port = await promisify(server.bindAsync.bind(server))(`${LOOPBACK}:0`, ServerCredentials.createInsecure());
  return { port, spans, close: () => server.forceShutdown() };
}
