import { readFileSync } from 'node:fs';
import { inPackage } from './package-files.ts';

const manifest = JSON.parse(readFileSync(inPackage('package.json'), 'utf8')) as {
  version: string;
};

export const VERSION: string = manifest.version;
