import { type HeaderEdit, removeHeader, setHeader } from '../model/headers.ts';
import type { Text } from '../model/text.ts';
import { PLAIN_SETTINGS } from '../references/targets.ts';

export const AUTH_SETTINGS = { ...PLAIN_SETTINGS, maxResponseHeaderKb: 256, role: 'auth' } as const;

/** Auth services believe these, so a client's own never reach them. */
const WITHOUT_URI_AND_SCHEME = [removeHeader('x-original-uri'), removeHeader('x-scheme')];

/** What an auth service is told about the request that it is to judge. */
export function describingRequest(
  uriAndScheme: HeaderEdit[] = WITHOUT_URI_AND_SCHEME,
  wayBack: Text = [{ fact: 'rawUri' }],
): HeaderEdit[] {
  return [
    removeHeader('x-forwarded-proto'),
    ...uriAndScheme,
    setHeader('x-original-url', { fact: 'scheme' }, '://', { fact: 'authority' }, { fact: 'rawUri' }),
    setHeader('x-original-method', { fact: 'method' }),
    setHeader('x-auth-request-redirect', ...wayBack),
  ];
}

/** Gives the backend a header of the auth service's answer, in place of the client's own. */
export function copyingFromAuth(name: string): HeaderEdit {
  return setHeader(name, { fact: 'authHeader', name });
}
