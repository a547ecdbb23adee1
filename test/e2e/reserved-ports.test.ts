// Every command and every replica refuses the same ports. The default ports are fixed, so this needs a private network.

import assert from 'node:assert/strict';
import { it } from 'node:test';
import { DEFAULT_PORTS } from '../../src/support/ports.ts';
import { ask, fileOf } from '../rig/answers.ts';
import { ingressObject } from '../rig/objects.ts';
import { runPortico } from '../rig/portico.ts';
import { until } from '../rig/wait.ts';

it('check and explain refuse the ports that serve keeps for itself', () => {
  const ports = Object.values(DEFAULT_PORTS);
  const file = fileOf(
    ports.map((port) => {
      const annotations = { 'auth-url': `http://auth.test:${port}/` };
      return ingressObject({ name: `to-${port}`, host: `to-${port}.test`, service: 'app', annotations });
    }),
  );
  const report = ask(['check', file]).stdout;
  for (const port of ports) assert.match(report, new RegExp(`leads to port ${port}`));
  assert.match(ask(['explain', `http://to-${DEFAULT_PORTS.web}.test/`, file]).stdout, /503 .*leads to port/);
});

it("a second serve on one machine shows its page under the same port's number", async (context) => {
  const file = fileOf([]);
  const pages: string[] = [];
  for (const adsPort of [18_001, 18_002]) {
    const controller = runPortico(['serve', file, `--ads-address=127.0.0.1:${adsPort}`]);
    context.after(() => controller.stop());
    const logged = (): string =>
      /The web page is (http[^"\s]+)/.exec(controller.stderr())?.[1] ?? assert.fail('no page');
    pages.push(await until(60_000, logged));
  }
  assert.deepEqual(pages, [`http://127.0.0.1:${DEFAULT_PORTS.web}/`, `http://127.0.0.2:${DEFAULT_PORTS.web}/`]);
  assert.equal((await fetch(pages[1] ?? '')).status, 200);
});
