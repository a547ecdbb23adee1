import { type Command, Option } from 'commander';
import type { Logger } from '../../support/log.ts';
import { switchFlag } from './parsers.ts';

// The flags of ingress-nginx and its logger that a command accepts even where they mean nothing to it.

const SWITCHES = `
  alsologtostderr deep-inspect disable-full-test disable-sync-events enable-annotation-validation
  enable-ssl-chain-completion logtostderr metrics-per-undefined-host
  profiling report-node-internal-ip-address update-status-on-shutdown
  add_dir_header one_output skip_headers skip_log_headers`;

const WITH_VALUES = `
  bucket-factor certificate-authority default-server-port dynamic-configuration-retries exclude-socket-metrics
  health-check-path health-check-timeout internal-logger-address length-buckets max-buckets
  maxmind-edition-ids maxmind-license-key maxmind-mirror maxmind-retries-count maxmind-retries-timeout
  monitor-max-batch-size post-shutdown-grace-period profiler-address profiler-port shutdown-grace-period size-buckets
  ssl-passthrough-proxy-port status-port status-update-interval stderrthreshold stream-port sync-period
  sync-rate-limit time-buckets v vmodule
  log_backtrace_at log_dir log_file log_file_max_size`;

const ignored = new WeakSet<Option>();

/** Call it last: it leaves out the flags that the command has declared. */
export function addIgnoredFlags(command: Command): Command {
  const undeclared = (names: string): string[] =>
    names
      .trim()
      .split(/\s+/)
      .map((name) => `--${name}`)
      .filter((flag) => !command.options.some(({ long }) => long === flag));
  const options = [
    ...undeclared(SWITCHES).map((flag) => switchFlag(flag, '')),
    ...undeclared(WITH_VALUES).map((flag) => new Option(flag === '--v' ? '-v, --v <level>' : `${flag} <value>`)),
  ];
  for (const option of options) {
    ignored.add(option);
    command.addOption(option.hideHelp());
  }
  return command;
}

export function warnOfIgnoredFlags(command: Command, log: Logger): void {
  const given = command.options.filter(
    (option) => ignored.has(option) && command.getOptionValueSource(option.attributeName()) === 'cli',
  );
  if (given.length === 0) return;
  const flags = given.map(({ long }) => long).join(', ');
  log.warn(`These flags of ingress-nginx have no effect on portico ${command.name()}, and can be removed: ${flags}`);
}
