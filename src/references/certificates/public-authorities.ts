import { rootCertificates } from 'node:tls';

/** Envoy refuses a whole cluster whose file of CAs is missing, so it is sent the bundle that comes with Node. */
export const PUBLIC_AUTHORITIES = `${rootCertificates.join('\n')}\n`;
