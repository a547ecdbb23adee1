import type { Command } from 'commander';

export const SERVING_COMMANDS: ((program: Command) => void)[] = [];
