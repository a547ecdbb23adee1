// Runs the Dockerfile's steps in folders, with this machine's Node and Go in place of the base images'.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { it } from 'node:test';
import { fileURLToPath } from 'node:url';
import { scratch } from '../rig/scratch.ts';
import { lacking, obtainTools, toolPath } from '../rig/tools.ts';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const linesOf = (name: string): string[] => readFileSync(join(ROOT, name), 'utf8').split('\n');

function inContext(source: string): string {
  assert.ok(linesOf('.dockerignore').includes(`!${source}`), `.dockerignore keeps ${source} out of the build`);
  return join(ROOT, source);
}

/** Returns the last stage's root and working folder, and its other instructions by name. */
function build() {
  const settings: Record<string, string> = {};
  let root = '';
  let folder = '';
  for (const line of linesOf('Dockerfile').filter((line) => /^[A-Z]/.test(line))) {
    const [instruction, ...words] = line.split(' ');
    if (instruction === 'FROM') {
      root = join(scratch, words.includes('AS') ? words.at(-1) : 'image');
    } else if (instruction === 'WORKDIR') {
      folder = join(root, words[0]);
      mkdirSync(folder, { recursive: true });
    } else if (instruction === 'COPY') {
      const stage = words[0].startsWith('--from=') ? words.shift().slice('--from='.length) : undefined;
      const target = words.pop();
      for (const source of words) {
        const to = join(folder, target, target.endsWith('/') ? basename(source) : '');
        cpSync(stage ? join(scratch, stage, source) : inContext(source), to, { recursive: true });
      }
    } else if (instruction === 'RUN') {
      const PATH = `${process.env.PATH}:${dirname(toolPath('go'))}`;
      const env = { ...process.env, PATH, npm_config_prefer_offline: 'true' };
      execFileSync('sh', ['-c', words.join(' ')], { cwd: folder, env, stdio: 'pipe' });
    } else {
      settings[instruction] = words.join(' ');
    }
  }
  return { root, folder, settings };
}

obtainTools('go');

it("the Dockerfile's steps give working programs, without the tools that built them", { skip: lacking('go') }, () => {
  const { root, folder, settings } = build();
  const PATH = settings.ENV.replace('PATH=', root).replace('$PATH', process.env.PATH);
  const [program, ...words] = JSON.parse(settings.ENTRYPOINT).map((word) => word.replace(/^\//, `${root}/`));
  const options = { env: { PATH }, encoding: 'utf8' } as const;
  const portico = (...args: string[]) => execFileSync(program, [...words, ...args], options);

  const { version, files } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  assert.equal(portico('--version').trim(), version);
  assert.equal(execFileSync('portico', ['--version'], options).trim(), version, 'kubectl exec needs it on PATH');
  assert.ok(linesOf('deploy/helm/portico/Chart.yaml').includes(`appVersion: ${version}`), 'the chart has another tag');
  assert.match(portico('render', join(ROOT, 'examples/shop.yaml')), /shop\.example\.com/);
  const input = `${JSON.stringify({ rules: 'Include @owasp_crs/*.conf' })}\n`;
  assert.equal(execFileSync('portico-waf', ['check'], { ...options, input }), '{}\n');
  const missing = files.filter((name) => !existsSync(join(folder, name)));
  assert.deepEqual(missing, ['examples']);
  assert.equal(existsSync(join(folder, 'node_modules/typescript')), false);
});
