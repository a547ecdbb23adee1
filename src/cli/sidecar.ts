import type { Command } from 'commander';
import { type LogFlags, logLevelFlag } from './flags/log-level.ts';
import { wholeNumber } from './flags/parsers.ts';
import { adminPortFlag, type PrivatePortFlags, sidecarPortFlag } from './flags/private-ports.ts';

interface SidecarFlags extends PrivatePortFlags, LogFlags {
  drainDelay: number;
  drainTimeout: number;
}

const parseSeconds = wholeNumber(0, 86_400);

const EXAMPLE = `
Example:
  portico sidecar --drain-delay=10 --drain-timeout=240`;

async function runSidecar(flags: SidecarFlags): Promise<void> {
  const [{ createLogger }, { runUntilStopped }, { startPasswordServer }, { drainEnvoy }] = await Promise.all([
    import('../support/log.ts'),
    import('./controller/lifetime.ts'),
    import('../sidecar/password-server.ts'),
    import('../sidecar/drain.ts'),
  ]);
  const log = await createLogger(flags.logLevel);
  await runUntilStopped(log, async (lifetime) => {
    const server = await startPasswordServer({ port: flags.sidecarPort, log });
    // Requests that arrive while Envoy drains still need their passwords checked.
    lifetime.defer(() => server.close());
    lifetime.defer(() =>
      drainEnvoy({
        adminPort: flags.adminPort,
        log,
        delaySeconds: flags.drainDelay,
        timeoutSeconds: flags.drainTimeout,
      }),
    );
    log.info(`Checking passwords on 127.0.0.1:${server.port}`);
  });
}

export function addSidecarCommand(program: Command): void {
  program
    .command('sidecar')
    .summary('check passwords for the Envoy beside it, and drain it at the end')
    .description(
      'Run beside an Envoy that `portico serve` configures. It checks the passwords of basic auth. On SIGTERM it ' +
        "fails Envoy's readiness, and ends once Envoy's connections have.",
    )
    .addOption(adminPortFlag())
    .addOption(sidecarPortFlag())
    .option('--drain-delay <seconds>', 'how long load balancers get to notice', parseSeconds, 10)
    .option('--drain-timeout <seconds>', 'how long connections then get to end', parseSeconds, 240)
    .addOption(logLevelFlag())
    .addHelpText('after', EXAMPLE)
    .action(runSidecar);
}
