import { Option } from 'commander';
import { DEFAULT_SPOOL_MIB } from '../../support/spool.ts';
import { wholeNumber } from './parsers.ts';

export function spoolLimitFlag(): Option {
  return new Option('--spool-limit-mib <size>', 'the most that uploads without a length may take in $TMPDIR')
    .argParser(wholeNumber(1, 1e9))
    .default(DEFAULT_SPOOL_MIB);
}
