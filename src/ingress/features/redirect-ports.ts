import { MAIN_FLEET } from '../../model/fleet.ts';
import type { RedirectPort } from '../../model/port.ts';
import type { Problem } from '../../model/problem.ts';
import type { ControllerOptions } from '../controller-options.ts';
import { fieldOf, problemWith, type Values, valueIn } from '../options/values.ts';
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
      const { port, ...rest } = redirectPort;
      const origin = { object: settings.owner, field: fieldOf(settings, snippetOptions.http) };
      taken.add(port);
      redirects.push({ kind: 'redirect', fleet: MAIN_FLEET, name: `redirect-${port}`, bind: port, origin, ...rest });
    }
  }
  return redirects;
}
