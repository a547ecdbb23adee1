import assert from 'node:assert/strict';
import { it } from 'node:test';
import { Command } from 'commander';
import { COMMANDS } from '../../../src/cli/commands/all.ts';
import { addUpFlags } from '../../../src/cli/commands/up.ts';
import { parseAdsAddress } from '../../../src/cli/flags/ads-address.ts';
import { warnOfIgnoredFlags } from '../../../src/cli/flags/ignored.ts';
import { spellOutSwitches } from '../../../src/cli/flags/parsers.ts';
import { formatAdsAddress, isLocalAddress } from '../../../src/support/ads-address.ts';

function parse(...args: string[]): Command {
  const command = addUpFlags(new Command('up').argument('[paths...]'));
  command.exitOverride().configureOutput({ writeErr: () => {} });
  return command.parse(spellOutSwitches(args), { from: 'user' });
}

it('reads an ADS address, and knows whether it is local', () => {
  const isLocal = {
    '127.0.0.1:1': true,
    '[::1]:1': true,
    'unix:/run/ads': true,
    '0.0.0.0:1': false,
    '127.evil.test:1': false,
  };
  for (const [text, expected] of Object.entries(isLocal)) {
    assert.equal(formatAdsAddress(parseAdsAddress(text)), text);
    assert.equal(isLocalAddress(parseAdsAddress(text)), expected, text);
  }
  for (const text of ['host', 'host:65536', 'http://host:1', '[1]:1', `unix:/${'x'.repeat(103)}`]) {
    assert.throws(() => parseAdsAddress(text), /Write|Choose/, text);
  }
});

it('reads the flags for status', () => {
  const flags = parse(
    '--publish-status-address=10.0.0.1, lb.test,::1',
    '--election-ttl=1m30s',
    '--update-status=false',
  ).opts();
  assert.deepEqual(flags.publishStatusAddress, ['10.0.0.1', 'lb.test', '::1']);
  assert.deepEqual([flags.electionTtl, flags.updateStatus], [90, false]);
  for (const address of ['10.0.0.256', 'lb.test:80', 'http://lb.test', '*.test']) {
    assert.throws(() => parse(`--publish-status-address=${address}`), /neither an IP address nor a DNS name/);
  }
  assert.equal(parse('--election-ttl=1.5m').opts().electionTtl, 90);
  assert.equal(parse('--election-ttl=4000ms').opts().electionTtl, 4);
  for (const time of ['30', '1m30', '-5s', '1.5.5m']) {
    assert.throws(() => parse(`--election-ttl=${time}`), /such as 30s/);
  }
  assert.throws(() => parse('--election-id=My/Lease'), /name of a Lease/);
});

it("accepts ingress-nginx's other flags, with one warning, and refuses unknown ones", () => {
  const warnings: string[] = [];
  const log = { warn: (message: string) => warnings.push(message) };
  warnOfIgnoredFlags(parse('--update-status'), log);
  const command = parse('--profiling', 'folder', '--v=2', '--maxmind-license-key', 'KEY');
  warnOfIgnoredFlags(command, log);
  assert.deepEqual(command.args, ['folder']);
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /: --profiling, --maxmind-license-key, --v$/);
  assert.doesNotMatch(command.helpInformation(), /maxmind/);
  assert.throws(() => parse('--ingres-class=nginx'), /unknown option/);
});

it("accepts the flags of ingress-nginx's logger, as they are usually spelt", () => {
  const usual = ['-v=2', '--skip_headers', '--log_file=/tmp/log', '--one_output', '--profiler-address=127.0.0.1'];
  assert.deepEqual(parse(...usual, '-v', '3', 'folder').args, ['folder']);
});

it('shows an example in the help of each command', () => {
  const program = new Command('portico');
  for (const add of COMMANDS) add(program);
  assert.notEqual(program.commands.length, 0);
  for (const command of program.commands) {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    assert.match(help, new RegExp(`Examples?:\\n {2}portico ${command.name()}`));
  }
});
