// What the commands say about `jwt` and `oidc`. None of them asks the provider.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, it } from 'node:test';
import { loadAll } from 'js-yaml';
import { ask, fileOf } from '../rig/answers.ts';
import { ingressObject, serviceObject } from '../rig/objects.ts';
import { annotatedWith, policyObject } from '../rig/route-policies.ts';
import { CLIENT_SECRET, MockProvider } from '../rig/tokens.ts';
import { clientSecretObject, oidcAt } from './sign-in/session.ts';

const provider = await MockProvider.start();
after(() => provider.close());

function shopWith(group: string, more: object = {}): string {
  const site = (name: string) =>
    annotatedWith(ingressObject({ name, host: 'shop.test', service: 'web', paths: [`/${name}`] }), name);
  const requiredClaims = [{ name: 'groups', values: [group] }];
  return fileOf([
    site('api'),
    site('account'),
    serviceObject({ namespace: 'default', name: 'web', portName: 'http', port: 80, targetPort: 80 }),
    clientSecretObject(),
    policyObject('api', { jwt: { providers: [provider.provider({ requiredClaims })] }, ...more }),
    policyObject('account', oidcAt(provider, { requiredClaims })),
  ]);
}
const shop = shopWith('staff');

function said(...args: string[]): string {
  const { stdout, stderr } = ask(args);
  assert.ok(!(stdout + stderr).includes(CLIENT_SECRET));
  return stdout + stderr;
}

it('explain names each guard and how it answers', () => {
  assert.match(said('explain', 'http://shop.test/api', shop), /with groups staff.*default\/api\)\nResult +401/);
  assert.match(
    said('explain', 'http://shop.test/api', '-H', 'Authorization: Bearer a', shop),
    /assumed: it is a token/,
  );
  assert.match(said('explain', 'http://shop.test/account', shop), /Result +302.*oauth2\/default\/account\/callback/);
});

it('check finds no fault in a provider that it has not asked', () => {
  assert.match(said('check', shop), /^0 errors/m);
});

it('diff shows a change of the claims', () => {
  const changes = said('diff', shop, shopWith('guests'));
  assert.match(changes, /jwt, provider, required claims: .*staff.* -> .*guests/);
  assert.match(changes, /oidc, id token, required claims: .*staff.* -> .*guests/);
});

it('convert names the same policies, and its proof notices if one is lost', () => {
  const { status, stdout, stderr } = ask(['convert', shop]);
  assert.equal(status, 0, stderr);
  assert.match(stderr, /^shop\.test: identical$/m);
  const converted = loadAll(stdout);
  const kept = loadAll(readFileSync(shop, 'utf8')).filter(({ kind }) => kind !== 'Ingress');
  assert.equal(ask(['diff', shop, fileOf([...kept, ...converted])]).status, 0);
  const swapped = JSON.parse(JSON.stringify(converted).replace('"name":"api"', '"name":"ingress-defaults"'));
  assert.match(said('diff', shop, fileOf([...kept, ...swapped])), /different/);
});

it('convert closes a rule whose guard it cannot keep', () => {
  assert.match(said('convert', shop, '--standard-only'), /\/api .* is left answering an error/);
  assert.match(
    said('convert', shopWith('staff', { responseRate: '1Mi' })),
    /default\/api, until it has no other fields/,
  );
});

it('the provider was never asked', async () => {
  // Whatever has connected meanwhile is served before this.
  await fetch(`${provider.name}/last`);
  assert.deepEqual(provider.asked, ['/last']);
});
