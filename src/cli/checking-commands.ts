import type { Command } from 'commander';

export const CHECKING_COMMANDS: ((program: Command) => void)[] = [];
