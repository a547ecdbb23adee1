// The endpoints of a policy's OpenID provider: those that it gives, and else those that discovery has found.
import type { Oidc, RemoteUrl } from '../model/identity.ts';
import { objectKey } from '../objects/keys.ts';
import {
  type DiscoveryFailure,
  discoveryKey,
  discoveryUrlOf,
  type ProviderEndpoints,
} from '../objects/route-policy/discovery.ts';
import type { PolicyField } from '../objects/route-policy/schema.ts';
import { ValueError } from '../references/value-error.ts';
import { type Authorities, authoritiesIn, checkedUrl, remoteUrlOf } from './provider-urls.ts';
import { fromField, inField, type PolicyReading } from './reading.ts';

type WrittenProvider = PolicyField<'oidc'>['provider'];
type EndpointName = Exclude<keyof ProviderEndpoints, 'issuer'>;

export interface Provider extends Pick<Oidc, 'issuer' | 'authorizationUrl' | 'tokenEndpoint' | 'endSessionUrl'> {
  keys?: RemoteUrl;
  /** For the policy's status. */
  discovered?: ProviderEndpoints;
}

const FAILURES: Record<DiscoveryFailure, [message: string, fix: string]> = {
  pending: ['names a provider that has not answered yet', 'Wait a few seconds.'],
  noDocument: [
    'names a provider whose discovery document the controller could not get',
    "Check the URL and caCertificateRef, or give the endpoints. The controller's log says why, and it keeps trying.",
  ],
  otherIssuer: [
    'is not the issuer that its discovery document names',
    'Spell it exactly as the document does, with or without a final slash.',
  ],
};

/** Nothing where nobody asks providers, as in the commands that answer once and in the webhook. */
function discover(reading: PolicyReading, issuer: string, authorities?: Authorities): ProviderEndpoints | undefined {
  const { read, objects, namespace, name } = reading;
  const { target } = remoteUrlOf(reading, discoveryUrlOf(issuer), authorities).backend;
  const address = target.kind === 'servers' ? (target.servers[0]?.address ?? '') : '';
  const policy = objectKey(namespace, name);
  const discovery = read.get(objects.discoveries, discoveryKey({ policy, issuer, address, ca: authorities?.pem }));
  if (discovery && 'failure' in discovery) throw new ValueError(...FAILURES[discovery.failure]);
  return discovery?.endpoints;
}

function assumedEndpoints(issuer: string): ProviderEndpoints {
  const url = `${issuer.replace(/\/$/, '')}/(found-by-discovery)`;
  return { issuer, authorizationEndpoint: url, tokenEndpoint: url, endSessionEndpoint: url, jwksURI: url };
}

function checkIssuer(issuer: string): string {
  if (!issuer.includes('?')) return issuer;
  throw new ValueError('has a query', 'Remove it.');
}

export function providerOf(written: WrittenProvider, reading: PolicyReading, needsKeys: boolean): Provider {
  const issuer = fromField(written, 'issuer', checkIssuer);
  const authorities = fromField(written, 'caCertificateRef', (reference) => authoritiesIn(reading, reference));
  const discovers = !written.authorizationEndpoint || !written.tokenEndpoint;
  const discovered = discovers ? inField('.issuer', () => discover(reading, issuer, authorities)) : undefined;
  const found = discovers ? (discovered ?? assumedEndpoints(issuer)) : undefined;

  const endpoint = <T>(name: EndpointName, build: (url: string) => T): T =>
    inField(`.${name}`, () => {
      const url = written[name] ?? found?.[name];
      if (url === undefined) throw new ValueError('is needed, and has not been discovered', 'Add it.');
      try {
        return build(url);
      } catch (error) {
        if (written[name] || !(error instanceof ValueError)) throw error;
        throw new ValueError(`has been discovered, but ${error.message}`, `Set the field. ${error.fix}`, error.reason);
      }
    });
  const forBrowser = (url: string): string => checkedUrl(url).href;
  const forProxy = (url: string): RemoteUrl => remoteUrlOf(reading, url, authorities);
  const endsSessions = Boolean(written.endSessionEndpoint ?? found?.endSessionEndpoint);
  return {
    issuer,
    authorizationUrl: endpoint('authorizationEndpoint', forBrowser),
    tokenEndpoint: endpoint('tokenEndpoint', forProxy),
    endSessionUrl: endsSessions ? endpoint('endSessionEndpoint', forBrowser) : undefined,
    keys: needsKeys ? endpoint('jwksURI', forProxy) : undefined,
    discovered,
  };
}
