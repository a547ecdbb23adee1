import assert from 'node:assert/strict';
import { it } from 'node:test';
import { loadAll } from 'js-yaml';
import { ask, fileOf } from '../rig/answers.ts';
import { ingressObject } from '../rig/objects.ts';

const guarded = { 'whitelist-source-range': '10.0.0.0/8' };
const shop = fileOf([
  ingressObject({ name: 'shop', host: 'shop.test', tls: 'shop', service: 'web', annotations: guarded }),
]);

it('prints only objects, and diff agrees with its verdict until they are edited', () => {
  const { status, stdout, stderr } = ask(['convert', shop]);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /^shop\.test: identical$/m);
  assert.deepEqual([...new Set(loadAll(stdout).map(({ kind }) => kind))], ['Gateway', 'RoutePolicy', 'HTTPRoute']);

  const same = ask(['diff', shop, fileOf(stdout)]);
  assert.equal(same.status, 0, same.stdout + same.stderr);
  const edited = ask(['diff', shop, fileOf(stdout.replace('10.0.0.0/8', '10.0.0.0/7'))]);
  assert.equal(edited.status, 1);
  assert.match(edited.stdout, /different/);
});

it('exits with 1 where a host is not identical, and with 2 for bad usage', () => {
  const lossy = ask(['convert', shop, '--standard-only']);
  assert.equal(lossy.status, 1);
  assert.match(lossy.stderr, /^shop\.test: not convertible$/m);
  for (const wrong of [
    [shop, '--host=shopp.test'],
    [shop, '--gateway=A/b/c'],
    [shop, '--nonsense'],
    [fileOf('')],
    ['/no/such/file'],
  ]) {
    const { status, stdout, stderr } = ask(['convert', ...wrong]);
    assert.deepEqual({ status, stdout }, { status: 2, stdout: '' }, stderr);
  }
});
