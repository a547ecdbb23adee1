import type { Backend } from '../../model/backend.ts';
import { type HeaderEdit, setHeader } from '../../model/headers.ts';
import type { ErrorPages } from '../../model/route.ts';
import { objectKey } from '../../objects/keys.ts';
import { annotation } from '../options/option.ts';
import { boolean, integer, listOf, matching } from '../options/parsers.ts';
import { fieldOf } from '../options/values.ts';
import { auxiliaryBackend, serviceFaultProblem } from '../routes/backends.ts';
import type { Context } from '../routes/context.ts';
import type { RouteContext } from '../routes/route-context.ts';

export const errorPageOptions = {
  statuses: annotation('custom-http-errors', {
    parse: (text, skip) => [...new Set(listOf(integer(400, 599))(text, skip))],
    setting: true,
    help: 'Responses with these statuses are replaced by the answer of `default-backend`, else of the default backend.',
    differs:
      'A 401 or 403 keeps its status, whatever the page answers. The page is asked with GET. An error that comes before the whole body has, such as a 413, is not replaced.',
  }),
  backend: annotation('default-backend', {
    parse: matching(/^[a-z0-9-]{1,63}$/, 'the name of a Service', 'error-pages'),
    help: 'A Service whose first port serves the error pages, and a route whose own Service has no ready pod.',
  }),
  onlyOwn: annotation('disable-proxy-intercept-errors', {
    parse: boolean,
    default: 'false',
    setting: true,
    help: "Lets the backend's own errors through, so that only the proxy's are replaced.",
  }),
};

/** The Service of `default-backend`, while it has a ready pod. */
export function resolveDefaultBackend(context: Context): Backend | undefined {
  const { ingress } = context;
  const name = context.value(errorPageOptions.backend);
  if (name === undefined || !ingress) return undefined;
  const found = auxiliaryBackend(context, objectKey(ingress.namespace, name));
  if (found && 'clause' in found) {
    const field = fieldOf(ingress.values, errorPageOptions.backend);
    context.env.problems.push(serviceFaultProblem(ingress, field, found, 'It is ignored.'));
    return undefined;
  }
  return found;
}

/** The Service of `--default-backend-service`, while it has a ready pod. */
export function globalDefaultBackend(context: Context): Backend | undefined {
  const service = context.env.controller.defaultBackendService;
  const found = service === undefined ? undefined : auxiliaryBackend(context, service);
  return found && 'clause' in found ? undefined : found;
}

/** Tells an error page's backend where the error arose. */
export function errorHeaders({ labels }: Pick<RouteContext, 'labels'>): HeaderEdit[] {
  return [
    setHeader('x-format', { fact: 'header', name: 'accept' }),
    setHeader('x-original-uri', { fact: 'rawUri' }),
    setHeader('x-namespace', labels.namespace),
    setHeader('x-ingress-name', labels.ingress),
    setHeader('x-service-name', labels.service),
    setHeader('x-service-port', labels.port),
  ];
}

export function hasErrorPages(context: Context): boolean {
  return Boolean(context.value(errorPageOptions.statuses)?.length);
}

export function errorPagesOf(context: RouteContext): ErrorPages | undefined {
  const statuses = context.value(errorPageOptions.statuses);
  if (!statuses?.length) return undefined;
  const backend = resolveDefaultBackend(context) ?? globalDefaultBackend(context);
  return { statuses, onlyOwnErrors: context.value(errorPageOptions.onlyOwn), backend, headers: errorHeaders(context) };
}
