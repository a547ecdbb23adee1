import type { Command } from 'commander';
import { addBootstrapCommand } from './bootstrap.ts';
import { addCheckCommand } from './check.ts';
import { addCompareCommand } from './compare.ts';
import { addConvertCommand } from './convert.ts';
import { addDemoCommand } from './demo.ts';
import { addDiffCommand } from './diff.ts';
import { addExplainCommand } from './explain.ts';
import { addListCommand } from './list.ts';
import { addRenderCommand } from './render.ts';
import { addServeCommand } from './serve.ts';
import { addSidecarCommand } from './sidecar.ts';
import { addUpCommand } from './up.ts';

/** In the order of `--help`. Each command's file declares its flags, and imports what it runs only when it is run. */
export const COMMANDS: ((program: Command) => void)[] = [
  addDemoCommand,
  addUpCommand,
  addServeCommand,
  addBootstrapCommand,
  addSidecarCommand,
  addRenderCommand,
  addCheckCommand,
  addListCommand,
  addDiffCommand,
  addExplainCommand,
  addCompareCommand,
  addConvertCommand,
];
