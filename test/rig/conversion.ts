// `portico convert` within the test's own process, which is much quicker than starting it for each case.
import { Command } from 'commander';
import { type Conversion, convertIngresses } from '../../src/answers/convert/conversion.ts';
import { onTheirOwn, readTexts } from '../../src/answers/survey/read-files.ts';
import { addConvertCommand } from '../../src/cli/commands/convert.ts';
import { commandLineOf } from '../../src/cli/flags/answer.ts';
import { yamlOf } from './answers.ts';

export async function inventoryOf(objects: readonly object[]) {
  const files = await readTexts(new Map([['the test', async () => yamlOf(objects)]]));
  if (files.faults.length > 0) throw new Error(files.faults[0]?.message);
  return onTheirOwn(files);
}

export async function convert(objects: readonly object[], flags: string[] = []): Promise<Conversion> {
  const program = new Command();
  addConvertCommand(program);
  const [command] = program.commands;
  command.parseOptions(flags);
  return convertIngresses(await inventoryOf(objects), command.opts(), commandLineOf(command));
}
