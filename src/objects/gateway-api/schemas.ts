import { z } from 'zod';
import { metadata } from '../schemas/fields.ts';

const any = z.object({ metadata, spec: z.unknown() });

export const GATEWAY_SCHEMAS = {
  GatewayClass: any,
  Gateway: any,
  ListenerSet: any,
  HTTPRoute: any,
  GRPCRoute: any,
  TLSRoute: any,
  TCPRoute: any,
  UDPRoute: any,
  ReferenceGrant: any,
  BackendTLSPolicy: any,
};
