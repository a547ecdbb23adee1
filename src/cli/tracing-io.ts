import { type Command, Option } from 'commander';
import type { Routing } from '../answers/explain/routing.ts';
import { addClusterFlags, type ClusterFlags, connectOptionsOf } from './flags/cluster.ts';
import { addTranslationFlags, controllerOptionsOf, type TranslationFlags } from './flags/translation.ts';

export interface TracingFlags extends TranslationFlags, ClusterFlags {
  output: 'text' | 'json';
}

export function addTracingFlags(command: Command): Command {
  command.addOption(
    new Option('-o, --output <format>', 'for a person or a program').choices(['text', 'json']).default('text'),
  );
  return addClusterFlags(addTranslationFlags(command));
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export async function readRouting(paths: string[], flags: TracingFlags): Promise<Routing> {
  const [{ Snapshot }, { createLogger }, { assumePodsIfNoneAreListed }, { connect }] = await Promise.all([
    import('./snapshot.ts'),
    import('../support/log.ts'),
    import('../answers/explain/assumed-pods.ts'),
    import('../sources/kubernetes/connect.ts'),
  ]);
  const snapshot = new Snapshot(controllerOptionsOf(flags, paths.length > 0));
  const log = await createLogger('warn');
  if (paths.length > 0) {
    await snapshot.readFiles(paths, log);
    assumePodsIfNoneAreListed(snapshot.objects);
    snapshot.graph.settle();
  } else {
    await snapshot.readCluster(await connect(connectOptionsOf(flags)), log);
  }
  return { ...snapshot.translation, ingresses: snapshot.objects.ingresses };
}

const escapeControls = (text: string): string =>
  text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, '0')}`);

export function printLines(lines: string[]): void {
  console.log(lines.map(escapeControls).join('\n'));
}

export function printJson(value: unknown): void {
  printLines(JSON.stringify(value, null, 2).split('\n'));
}
