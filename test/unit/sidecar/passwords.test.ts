import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { after, test } from 'node:test';
import { hashSync } from 'bcryptjs';
import { MAX_PASSWORD_BYTES } from '../../../src/sidecar/password-checker.ts';
import { startSidecarServer } from '../../../src/sidecar/server.ts';
import { silentLogger } from '../../../src/support/log.ts';
import { isSupportedHash } from '../../../src/support/password-hashes.ts';

const PASSWORD = 'pä:ß wörd€';
const FROM_HTPASSWD = [
  '$apr1$WOTgey7g$gSY0LEpnS7U6L3I1qr2RG1',
  '$2y$05$pmXEEjZz2ug6yUHuKXrmLO1PBYEaLEc9HaLXeWruEfXdJvvPynCD6',
  '$5$q7WdzdcmZ7sZCa0m$7ZeRtwKSTguU2jcYzCUdAc/QfTHd5ZF.jpi2Md.OqQ5',
  '$6$rounds=1234$ovzVW3nH/4HVxMgl$r34SfzXuTjyU2HOTCYRanKvEBwHKmVl6K8cijMltLpUc9WAJnjhYjyLK/h4SLzK087rzxoZLHcb/E/7kITi42/',
  'oqBE/Hel09yJI',
  '{SHA}I5zZXKo6TcoaylvrRkapoM63cQ8=',
];

const server = await startSidecarServer({ port: 0, log: silentLogger });
after(() => server.close());

const ask = (headers) => fetch(`http://127.0.0.1:${server.port}/verify`, { headers });
const base64 = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part))).toString('base64');

async function verify(hash, password) {
  return (await ask({ 'x-hash': base64(hash), authorization: `Basic ${base64('user:', password)}` })).status;
}

test('each scheme accepts its password and no other', async () => {
  const salted = `{SSHA}${base64(createHash('sha1').update(`${PASSWORD}salt`).digest(), 'salt')}`;
  const otherBcrypts = ['$2a', '$2b'].map((prefix) => prefix + FROM_HTPASSWD[1].slice(3));
  for (const hash of [...FROM_HTPASSWD, ...otherBcrypts, salted, `{PLAIN}${PASSWORD}`]) {
    assert.ok(isSupportedHash(hash), hash);
    // The second round is answered from the cache.
    for (const _round of [1, 2]) {
      assert.equal(await verify(hash, PASSWORD), 204, hash);
      assert.equal(await verify(hash, `x${PASSWORD}`), 401, hash);
      assert.equal(await verify(hash, ''), 401, hash);
    }
  }
});

test('agrees with openssl at the lengths of the digests, and on bytes that are not UTF-8', async () => {
  const passwords = [1, 16, 31, 32, 33, 64, 65, 128].map((length) => Buffer.alloc(length, 'abcdefg'));
  for (const scheme of ['-1', '-apr1', '-5', '-6']) {
    for (const password of [...passwords, Buffer.from('päß', 'latin1')]) {
      const hash = execFileSync('openssl', ['passwd', scheme, '-stdin'], { input: password }).toString().trim();
      assert.equal(await verify(hash, password), 204, `${scheme}, ${password.length} bytes`);
    }
  }
});

test('malformed, unknown and absurdly costly hashes fit nothing', async () => {
  const hashes = [
    '',
    'secret',
    '$apr1$short',
    '$argon2id$v=19$m=16,t=2,p=1$c2FsdHNhbHQ$aGFzaA',
    FROM_HTPASSWD[1].replace('$05$', '$31$'),
    FROM_HTPASSWD[1].replace('$05$', '$03$'),
    FROM_HTPASSWD[3].replace('1234', '999999999'),
  ];
  for (const hash of hashes) {
    assert.equal(isSupportedHash(hash), false, hash);
    assert.equal(await verify(hash, PASSWORD), 401, hash);
  }
});

test('malformed credentials are refused', async () => {
  const hash = base64('{PLAIN}');
  assert.equal((await ask({ 'x-hash': hash, authorization: `basic ${base64('user:')}` })).status, 204);
  for (const authorization of ['', 'Basic', 'Basic !', `Bearer ${base64('user:')}`, `Basic ${base64('user')}`]) {
    assert.equal((await ask({ 'x-hash': hash, authorization })).status, 401, authorization);
  }
  assert.equal((await ask({ authorization: `Basic ${base64('user:')}` })).status, 401);
  assert.equal(await verify(hashSync('\uFFFD', 4), Buffer.from([0xff])), 401);
});

test('a password beyond the limit is refused even where the scheme would ignore its end', async () => {
  const hash = hashSync('a'.repeat(72), 4);
  assert.equal(await verify(hash, 'a'.repeat(MAX_PASSWORD_BYTES)), 204);
  assert.equal(await verify(hash, 'a'.repeat(MAX_PASSWORD_BYTES + 1)), 401);
});

test('identical checks share one place in the queue, and a flood of guesses gets 503 without harming others', async () => {
  const hash = hashSync('right', 10);
  const same = await Promise.all(Array.from({ length: 60 }, () => verify(hash, 'right')));
  assert.deepEqual(new Set(same), new Set([204]));

  const neighbour = hashSync('theirs', 4);
  const guesses = Promise.all(Array.from({ length: 60 }, (_, n) => verify(hash, `guess ${n}`)));
  assert.deepEqual(await Promise.all([verify(neighbour, 'theirs'), verify(hash, 'right')]), [204, 204]);
  assert.deepEqual(new Set(await guesses), new Set([401, 503]));
});

test("connections are kept for longer than Envoy's idle timeout", async () => {
  const keepAlive = (await ask({})).headers.get('keep-alive');
  assert.ok(Number(/timeout=(\d+)/.exec(keepAlive)[1]) > 60);
});
