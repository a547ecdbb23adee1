import type { RedirectPort } from '../../model/edge.ts';
import type { Problem } from '../../model/problem.ts';
import type { ControllerOptions } from '../controller-options.ts';
import { problemWith, type Values, valueIn } from '../options/values.ts';
import { snippetOptions } from './snippets.ts';

/** The ports that `http-snippet` opens to redirect to HTTPS. One that is taken is reported and left out. */
export function redirectPortsOf(settings: Values, controller: ControllerOptions, problems: Problem[]): RedirectPort[] {
  const taken = new Set([controller.httpPort, controller.httpsPort, ...controller.reservedPorts]);
  const redirects: RedirectPort[] = [];
  for (const { redirectPort, line } of valueIn(settings, snippetOptions.http) ?? []) {
    if (!redirectPort) continue;
    if (taken.has(redirectPort.port)) {
      const message = `The server at line ${line} wants the port ${redirectPort.port}, which is in use. It is ignored.`;
      problems.push(problemWith(settings, snippetOptions.http, 'Unsupported', message, 'Choose another port.'));
    } else {
      taken.add(redirectPort.port);
      redirects.push(redirectPort);
    }
  }
  return redirects;
}
