import type { RateLimit } from '../../model/access.ts';
import { ValueError } from '../../references/value-error.ts';
import { integer } from '../options/parsers.ts';
import { resolve, splitTemplate, type VariableScope } from '../variables/template.ts';
import { type Definitions, parameter } from './definitions.ts';

export interface ZoneLimit {
  zone: string;
  bucket: RateLimit['buckets'][number];
}

/** The key of the zone that `limit_req` names, as written. */
export function zoneKeyOf(args: string[], { zones }: Definitions): string {
  return zones.get(parameter(args, 'zone') ?? '')?.args[0] ?? '';
}

/** Nothing for the requests whose key is empty, which nginx does not count. */
export function parseLimitReq(args: string[], scope: VariableScope, definitions: Definitions): ZoneLimit[] {
  const zone = parameter(args, 'zone') ?? '';
  const definition = definitions.zones.get(zone);
  if (!definition) throw new ValueError("names a zone that the ConfigMap's http-snippet does not define", '');
  const [, requests, unit] = /^([1-9]\d{0,7})r\/([sm])$/.exec(parameter(definition.args, 'rate') ?? '') ?? [];
  if (requests === undefined) throw new ValueError('names a zone without a rate such as 5r/s', '');

  const key = resolve(splitTemplate(zoneKeyOf(args, definitions)), scope).filter((part) => part !== '');
  if (key.length === 0) return [];
  const variables = key.filter((part) => typeof part !== 'string');
  if (variables.length === 0 || variables.some(({ fact }) => fact !== 'clientAddress')) {
    throw new ValueError("names a zone whose key is not the client's address", '');
  }
  const burst = 1 + integer(0, 1_000_000)(parameter(args, 'burst') ?? '0');
  return [{ zone, bucket: { requests: Number(requests), perSeconds: unit === 's' ? 1 : 60, burst } }];
}
