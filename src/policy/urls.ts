// The URLs of `externalAuth` and `mirror`.
import { isIP } from 'node:net';
import type { Backend, BackendSettings } from '../model/backend.ts';
import type { Text } from '../model/text.ts';
import { checkHost, checkPort } from '../references/targets.ts';
import { ValueError } from '../references/value-error.ts';
import { backendAtServer } from '../route-parts/destinations.ts';
import { escapedInQuery } from '../route-parts/url-text.ts';
import { type PolicyReading, permittedKey } from './reading.ts';
import { parseTemplate } from './templates.ts';

const URL_PARTS =
  /^(https?):\/\/(\[[\da-f:.]+\]|(?:[\w-]{1,63}\.)*[\w-]{1,63}\.?)(?::(\d{1,5}))?((?:[/?]|%\{(?:rawUri|uri|path)\}).*)?$/i;
const MAX_NAME_LENGTH = 254;

/** The Service that the cluster's DNS has under this name, or whose pod it has there. */
export function serviceInHostName(
  host: string,
  clusterDomain: string,
): { name: string; namespace: string } | undefined {
  const short = host.replace(/\.$/, '').replace(`.svc.${clusterDomain}`, '.svc');
  const [, name, namespace] = /([^.]+)\.([^.]+)\.svc$/.exec(short) ?? [];
  return name && namespace ? { name, namespace } : undefined;
}

export interface UrlDestination {
  backend: Backend;
  /** For the Host header. */
  host: string;
  uri: Text;
}

/** The host cannot vary: a client that could choose it could choose the answer. */
export function destinationOfUrl(reading: PolicyReading, url: string, settings: BackendSettings): UrlDestination {
  const [, scheme, host = '', digits, rest = ''] = URL_PARTS.exec(url) ?? [];
  const secure = scheme?.toLowerCase() === 'https';
  const port = Number(digits ?? (secure ? 443 : 80));
  const address = host.replace(/^\[(.*)\]$/, '$1').toLowerCase();
  const isHost = host.startsWith('[') ? isIP(address) === 6 : host.length <= MAX_NAME_LENGTH;
  if (!scheme || !isHost || port < 1 || port > 65_535) {
    throw new ValueError('is not a URL with a fixed host', 'Write something like http://auth.team.svc/check.');
  }
  checkPort(port, reading.references.options);
  checkHost(address, reading.references.options);
  const service = serviceInHostName(address, reading.clusterDomain);
  if (service) permittedKey(reading, 'Service', service);
  const uri = parseTemplate(/^[/%]/.test(rest) ? rest : `/${rest}`, { use: 'uri' });
  const backend = backendAtServer({ address, port, secure }, settings, reading.clusterDomain);
  return { backend, host, uri: escapedInQuery(uri) };
}
