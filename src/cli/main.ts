#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { UserError } from '../support/errors.ts';
import { VERSION } from '../support/version.ts';
import { COMMANDS } from './commands/all.ts';
import { spellOutSwitches } from './flags/parsers.ts';
import { reportOutputFailure } from './output-failure.ts';

const BAD_USAGE = 2;
const EXAMPLE = `
Example:
  portico demo`;

const program = new Command('portico')
  .description("A Kubernetes Ingress controller for Envoy that runs ingress-nginx's manifests unchanged.")
  .version(VERSION)
  .addHelpText('after', EXAMPLE)
  .showHelpAfterError('Add --help to see the usage.')
  .exitOverride();

for (const addCommand of COMMANDS) addCommand(program);

reportOutputFailure();

try {
  await program.parseAsync(spellOutSwitches(process.argv.slice(2)), { from: 'user' });
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : BAD_USAGE;
  } else if (error instanceof UserError) {
    console.error(error.message);
    process.exitCode = 1;
  } else {
    throw error;
  }
}
