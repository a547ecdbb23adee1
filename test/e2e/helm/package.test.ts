// The chart as the release workflow packages it. It needs no cluster.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { delimiter, dirname, join } from 'node:path';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { VERSION } from '../../../src/support/version.ts';
import { scratch } from '../../rig/scratch.ts';
import { lacking, toolPath } from '../../rig/tools.ts';
import { run } from './release.ts';

const SCRIPT = fileURLToPath(new URL('../../../.ci/package-chart', import.meta.url));
const IMAGE = 'registry.test/owner/fork';

function packageAs(version: string): void {
  const PATH = [dirname(toolPath('helm')), process.env.PATH].join(delimiter);
  execFileSync(SCRIPT, [IMAGE, version, scratch], { env: { PATH, HOME: scratch }, stdio: 'pipe' });
}

it("the packaged chart names the published image, and has the project's version", {
  skip: lacking('helm'),
}, async () => {
  packageAs(VERSION);
  const { stdout } = await run('helm', 'template', join(scratch, `portico-${VERSION}.tgz`));
  const images = [...stdout.matchAll(/ image: "(.*)"/g)].map(([, image]) => image);
  assert.deepEqual(new Set(images.filter((image) => !image.includes('envoy'))), new Set([`${IMAGE}:${VERSION}`]));
  assert.throws(() => packageAs('9.9.9'), /Chart.yaml is not 9.9.9/);
});
