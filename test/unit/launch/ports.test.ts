import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { test } from 'node:test';
import { assertPortFree } from '../../../src/launch/ports.ts';
import { freePort } from '../../../src/support/free-ports.ts';

const HOST = '127.0.0.1';

test('a busy port is refused with its flag and holder, and passed over by freePort', async (t) => {
  const server = createServer().listen(0, HOST);
  t.after(() => server.close());
  await once(server, 'listening');
  const { port } = server.address();
  const holder = process.platform === 'linux' ? `\\(pid ${process.pid}\\)` : 'another process';
  await assert.rejects(assertPortFree(port, HOST, '--http-port'), new RegExp(`${port} .*${holder}.*--http-port`));
  assert.notEqual(await freePort(port, HOST), port);

  await once(server.close(), 'close');
  await assertPortFree(port, HOST, '--http-port');
  assert.equal(await freePort(port, HOST), port);
});
