import assert from 'node:assert/strict';
import { test } from 'node:test';
import { dated } from '../../rig/certificates.ts';
import { ingressObject } from '../../rig/objects.ts';
import { World } from '../ingress/fixture.ts';
import { rowsOf, view } from './fixture.ts';

async function secret(name: string, fromDay: number, toDay: number): Promise<Record<string, string>> {
  const { cert, key } = await dated([name], fromDay, toDay);
  return { 'tls.crt': cert, 'tls.key': key };
}

const WILDCARD = await secret('*.test', -1, 90);
const JUNK = { 'tls.crt': 'junk', 'tls.key': 'junk' };

/** Each is named after its state, and so are its Ingress and host. The valid one is a copy of the default. */
const SECRETS = {
  expired: await secret('expired.test', -90, -1),
  'not-yet-valid': await secret('not-yet-valid.test', 1, 90),
  missing: undefined,
  unusable: JUNK,
  mismatched: await secret('other.test', -1, 90),
  expiring: await secret('expiring.test', -1, 5),
  valid: WILDCARD,
};
const REPLACED = ['missing', 'unusable', 'mismatched'];

function worldWith(defaultCertificate?: string): World {
  const world = new World({ defaultCertificate }).service('app').secret('default/fallback', WILDCARD);
  for (const [name, data] of Object.entries(SECRETS)) {
    if (data) world.secret(`default/${name}`, data);
    world.ingress({ name, host: `${name}.test`, tls: name });
  }
  return world;
}

const explained = async (world: World, url: string) => JSON.stringify(await view(world, 'explain', { url }));

for (const [standIn, flag] of Object.entries({ generated: undefined, default: 'default/fallback' })) {
  test(`each Secret shows its own state, worst first, while the ${standIn} certificate stands in`, async () => {
    const world = worldWith(flag);
    const rows = (await rowsOf(world, 'certificates')).filter(({ secret }) => secret);
    assert.deepEqual(
      rows.map(({ secret, condition, source, hosts }) => [secret, condition, source, hosts]),
      Object.keys(SECRETS).map((name) => [
        `default/${name}`,
        name,
        REPLACED.includes(name) ? standIn : 'secret',
        [`${name}.test`],
      ]),
    );
    assert.deepEqual([rows[2].state, rows[2].expires], ['unusable', undefined]);
    for (const { host, certificate } of await rowsOf(world, 'routes')) assert.equal(`${certificate}.test`, host);
    for (const name of REPLACED) {
      assert.match(
        await explained(world, `https://${name}.test`),
        new RegExp(`stands in for the Secret default/${name}`),
      );
    }
    assert.match(await explained(world, 'https://valid.test'), /the certificate in the Secret default\/valid/);
  });
}

test('dates that clients refuse are errors of the Ingress, wherever problems are shown', async () => {
  const world = worldWith();
  const problems = (await rowsOf(world, 'problems', 'Certificate')).filter(({ severity }) => severity !== 'warning');
  assert.deepEqual(
    problems.map(({ severity, object, field, reason }) => `${severity} ${object} ${field} ${reason}`),
    [
      'error Ingress default/expired spec.tls[0].secretName ExpiredCertificate',
      'error Ingress default/not-yet-valid spec.tls[0].secretName NotYetValidCertificate',
      'notice Ingress default/expiring spec.tls[0].secretName ExpiringCertificate',
    ],
  );
  const { errors, certificates, ailingCertificates } = await view(world, 'totals');
  assert.deepEqual([errors, certificates, ailingCertificates], [2, 7, 6]);
  assert.equal((await rowsOf(world, 'routes', 'expired.test'))[0].errors, 1);
  assert.match(await explained(world, 'https://expired.test'), /it has expired.*error: Ingress default\/expired/);
  assert.match(await explained(world, 'https://not-yet-valid.test'), /it is not valid yet.*not valid until/);
});

test('a default certificate that is missing, junk or expired is a problem of its Secret', async () => {
  for (const state of ['missing', 'unusable', 'expired'] as const) {
    const world = new World({ defaultCertificate: 'default/fallback' }).service('app').ingress();
    if (SECRETS[state]) world.secret('default/fallback', SECRETS[state]);
    const [row] = await rowsOf(world, 'certificates', 'https://a.test/');
    assert.deepEqual([row.defaultSecret, row.condition], ['default/fallback', state]);
    const [problem] = await rowsOf(world, 'problems');
    assert.deepEqual([problem.object, problem.severity], ['Secret default/fallback', 'error']);
    assert.match(await explained(world, 'https://a.test'), /error: Secret default\/fallback/);
  }
});

test('a host under a wildcard shows the state of the certificate that it inherits', async () => {
  const world = new World()
    .service('app')
    .secret('default/old', await secret('*.b.test', -9, -1))
    .ingress({ name: 'wild', host: '*.b.test', tls: 'old' })
    .ingress({ host: 'a.b.test' });
  assert.equal((await rowsOf(world, 'routes', 'a.b.test'))[0].certificate, 'expired');
  assert.equal((await rowsOf(world, 'certificates', 'x.b.test'))[0].secret, 'default/old');
});

test('a Secret is shown for the host that it was meant for, though its entry lists another', async () => {
  const manifest = ingressObject({ name: 'web', host: 'a.b.test', service: 'app' });
  const tls = [{ hosts: ['*.b.test'], secretName: 'wild' }];
  const world = new World().service('app').apply({ ...manifest, spec: { ...manifest.spec, tls } });
  const state = async () => (await rowsOf(world, 'certificates', 'default/wild'))[0]?.condition;
  assert.equal(await state(), 'missing');
  world.secret('default/wild', SECRETS.mismatched);
  assert.equal(await state(), 'mismatched');
  world.secret('default/wild', await secret('*.b.test', -1, 90));
  assert.equal(await state(), 'valid');
});
