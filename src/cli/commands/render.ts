import type { Command } from 'commander';
import type { GatewayControllerFlag, TranslationFlags } from '../../translation/flags.ts';
import { addGatewayControllerFlag } from '../flags/gateway-api.ts';
import { addTranslationFlags } from '../flags/translation.ts';

const EXAMPLE = `
Example:
  portico render examples/shop.yaml`;

export function addRenderCommand(program: Command): void {
  const command = program
    .command('render')
    .summary("print Envoy's resources for some files")
    .description('Print, as YAML, the resources that Envoy would be sent. Keys and password hashes are redacted.')
    .argument('<paths...>', 'manifests, services.json, folders of them, or - for standard input')
    .addHelpText('after', EXAMPLE);
  addGatewayControllerFlag(addTranslationFlags(command)).action(
    async (paths: string[], flags: TranslationFlags & GatewayControllerFlag) => {
      const { runRender } = await import('../../answers/render/run.ts');
      await runRender(paths, flags);
    },
  );
}
