import type { Command } from 'commander';
import { addCompareCommand } from './compare.ts';
import { addExplainCommand } from './explain.ts';

export const TRACING_COMMANDS: ((program: Command) => void)[] = [addExplainCommand, addCompareCommand];
