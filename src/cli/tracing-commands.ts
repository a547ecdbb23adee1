import type { Command } from 'commander';

export const TRACING_COMMANDS: ((program: Command) => void)[] = [];
