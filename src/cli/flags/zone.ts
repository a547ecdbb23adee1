import { InvalidArgumentError, Option } from 'commander';
import { isZoneName } from '../../support/zones.ts';

/** The downward API gives an empty value for a label that the pod lacks. */
function parseZone(text: string): string {
  if (text === '' || isZoneName(text)) return text;
  throw new InvalidArgumentError('Write a zone such as eu-west-1a.');
}

export function zoneFlag(): Option {
  return new Option('--zone <name>', 'the zone that Envoy is in, whose pods it may then prefer').argParser(parseZone);
}
