import type { Command } from 'commander';
import { addBootstrapCommand } from './bootstrap.ts';
import { addDemoCommand } from './demo.ts';
import { addRenderCommand } from './render.ts';
import { addServeCommand } from './serve.ts';
import { addSidecarCommand } from './sidecar.ts';
import { addUpCommand } from './up.ts';

export const SERVING_COMMANDS: ((program: Command) => void)[] = [
  addDemoCommand,
  addUpCommand,
  addServeCommand,
  addBootstrapCommand,
  addSidecarCommand,
  addRenderCommand,
];
