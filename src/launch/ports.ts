import { messageOf, UserError } from '../support/errors.ts';
import { tryPort } from '../support/free-ports.ts';
import { findPortHolder } from './port-holder.ts';

/** Envoy binds with SO_REUSEPORT, so without this check a second Portico would silently share the first one's traffic. */
export async function assertPortFree(port: number, host: string, flagName: string): Promise<void> {
  try {
    await tryPort(port, host);
  } catch (error) {
    throw new UserError(explain(error as NodeJS.ErrnoException, port, host, flagName));
  }
}

function explain(error: NodeJS.ErrnoException, port: number, host: string, flagName: string): string {
  if (error.code === 'EADDRINUSE') {
    const holder = findPortHolder(port) ?? 'another process';
    return `Port ${port} is in use by ${holder}. Stop it, or choose another port with ${flagName}.`;
  }
  if (error.code === 'EACCES') {
    return (
      `This user is not permitted to listen on port ${port}. ` +
      `Choose a port above 1023 with ${flagName}, or run with the capability CAP_NET_BIND_SERVICE.`
    );
  }
  return `Cannot listen on port ${port} of ${host} (${flagName}): ${messageOf(error)}.`;
}
