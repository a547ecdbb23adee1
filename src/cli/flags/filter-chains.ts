import type { Option } from 'commander';
import { switchFlag } from './parsers.ts';

export function inlineFilterChainsFlag(): Option {
  return switchFlag('--inline-filter-chains', "put certificates' filter chains in the listener, instead of using FCDS");
}
