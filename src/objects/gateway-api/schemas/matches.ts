// What the rules of an HTTPRoute or a GRPCRoute match.
import type * as z from 'zod';
import { enumField } from '../../schemas/fields.ts';
import { literalPathFault } from '../../schemas/ingress.ts';
import { closedObject, quoteValue } from '../../schemas/validate.ts';
import type { ValueMatch } from '../types.ts';
import type { ReportFault } from './constraints.ts';
import { constraint, distinctNames, filledText, listUpTo, textUpTo } from './constraints.ts';
import { fieldToken } from './names.ts';

export const MATCHABLE_METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'DELETE', 'CONNECT', 'OPTIONS', 'TRACE', 'PATCH'];

const UNENCODED = /[^-\w/.~!$&'()*+,;=:@%]|%(?![0-9a-fA-F]{2})/u;
const GRPC_SERVICE = /^\.?[a-z_]\w*(?:\.[a-z_]\w*)*$/i;
const GRPC_METHOD = /^[a-z_]\w*$/i;

function matchType() {
  return enumField('Exact', 'RegularExpression').default('Exact');
}

function valueMatches(maxLength: number): z.ZodType<ValueMatch[]> {
  const match = closedObject({ type: matchType(), name: fieldToken, value: filledText(maxLength) });
  return listUpTo(16, match).check(distinctNames());
}

function encodingFault(path: string): string | undefined {
  const character = UNENCODED.exec(path)?.[0];
  if (character === undefined) return undefined;
  return `${quoteValue(path)} may not contain ${quoteValue(character)}. Percent-encode it, or use the type RegularExpression.`;
}

function checkPath({ type, value }: { type: string; value: string }, fault: ReportFault): void {
  if (type === 'RegularExpression') return;
  const message = literalPathFault(value) ?? encodingFault(value);
  if (message) fault(['value'], message);
}

export function httpMatchSchema() {
  const path = closedObject({
    type: enumField('PathPrefix', 'Exact', 'RegularExpression').default('PathPrefix'),
    value: textUpTo(1024).default('/'),
  }).check(constraint(checkPath));
  return closedObject({
    path: path.prefault({}),
    method: enumField(...MATCHABLE_METHODS).optional(),
    headers: valueMatches(4096).optional(),
    queryParams: valueMatches(1024).optional(),
  });
}

function checkMethod(
  { type, service, method }: { type: string; service?: string; method?: string },
  fault: ReportFault,
): void {
  if (service === undefined && method === undefined) fault([], 'names nothing. Add "service", "method" or both.');
  if (type !== 'Exact') return;
  if (service !== undefined && !GRPC_SERVICE.test(service)) {
    fault(['service'], `${quoteValue(service)} is not a gRPC service. Write it like shop.v1.Orders.`);
  }
  if (method !== undefined && !GRPC_METHOD.test(method)) {
    fault(['method'], `${quoteValue(method)} is not a gRPC method. Write it like GetOrder.`);
  }
}

export function grpcMatchSchema() {
  const name = textUpTo(1024).optional();
  const method = closedObject({ type: matchType(), service: name, method: name }).check(constraint(checkMethod));
  return closedObject({ method: method.optional(), headers: valueMatches(4096).optional() });
}
