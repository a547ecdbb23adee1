import { messageOf } from '../support/errors.ts';

/** Far above what an API server asks for. It keeps a faulty proxy in front of one from stopping all reads for good. */
const MAX_RETRY_AFTER_SECONDS = 300;

/** The API server's refusal of a request. */
export class ApiError extends Error {
  readonly status: number;
  /** How long the server wants to be left alone. As in client-go, only a 429 or a 5xx can ask for that. */
  readonly retryAfterMs: number | undefined;

  constructor(status: number, message: string, retryAfterSeconds?: number) {
    super(message);
    this.status = status;
    if (retryAfterSeconds !== undefined && (status === 429 || status >= 500)) {
      this.retryAfterMs = Math.min(retryAfterSeconds, MAX_RETRY_AFTER_SECONDS) * 1000;
    }
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): boolean {
  return error instanceof ApiError && statuses.includes(error.status);
}

/** The cause of a failed request and what to do about it, as sentences. */
export function explainFailure(error: unknown): string {
  const cause = messageOf(error).trim().replace(/\.$/, '');
  return `${cause}. ${fixFor(error)}`.trim();
}

function fixFor(error: unknown): string {
  if (hasStatus(error, 401)) return 'The API server refused the credentials: renew them.';
  if (hasStatus(error, 403)) return "Grant that permission in the Role or ClusterRole bound to Portico's account.";
  if (hasStatus(error, 404)) return 'Check the namespace, and that the address is that of a Kubernetes API server.';
  if (error instanceof ApiError) return '';
  const code = (error as NodeJS.ErrnoException | undefined)?.code ?? '';
  if (/CERT|SIGNATURE|ISSUER/.test(code)) return "Check the cluster's certificate-authority and tls-server-name.";
  return /^E[A-Z_]+$/.test(code) ? 'Check that the API server is running and can be reached from here.' : '';
}
