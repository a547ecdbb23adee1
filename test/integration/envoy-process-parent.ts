// A parent for Envoy whose standard output and manner of death a test can choose.
import { startEnvoy } from '../../src/launch/envoy-process.ts';
import { silentLogger } from '../../src/support/log.ts';

const [binary, bootstrapPath] = process.argv.slice(2);
startEnvoy({ binary, bootstrapPath, concurrency: 1, logLevel: 'warn', log: silentLogger });
process.on('SIGUSR2', () => {
  throw new Error('a crash');
});
