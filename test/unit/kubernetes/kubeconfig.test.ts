import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { connect } from '../../../src/kubernetes/connect.ts';
import { readContext } from '../../../src/kubernetes/kubeconfig/context.ts';
import { identityLoader } from '../../../src/kubernetes/kubeconfig/identity.ts';
import { proxyFromEnvironment } from '../../../src/kubernetes/kubeconfig/proxy.ts';
import { UserError } from '../../../src/support/errors.ts';

const folder = mkdtempSync(join(tmpdir(), 'portico-kubeconfig-'));
after(() => rmSync(folder, { recursive: true }));

const pem = (label: string) => `-----BEGIN ${label}-----\nAAAA\n-----END ${label}-----`;

function save(name: string, content: string | Buffer) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

const kubeconfig = (host: string, user = 'token: s3cret', cluster = '') => `apiVersion: v1
current-context: main
contexts:
- name: main
  context: {cluster: main, user: main}
clusters:
- name: main
  cluster: {server: "https://${host}", ${cluster}}
users:
- name: main
  user: {${user}}
`;

const idToken = (exp: number) =>
  [{}, { exp }, {}].map((part) => Buffer.from(JSON.stringify(part)).toString('base64url')).join('.');

function oidcUser(token: string) {
  const renewal = 'refresh-token: s3cret, client-id: me, idp-issuer-url: "https://id.invalid"';
  return `auth-provider: {name: oidc, config: {id-token: ${token}, ${renewal}}}`;
}

function identityOf(path: string, env = {}) {
  const context = readContext([path]);
  return identityLoader(context, new URL(context.cluster.server), env)(false);
}

test('the flag comes first, then $KUBECONFIG, the pod and the home folder', async () => {
  save('home/.kube/config', kubeconfig('home.invalid'));
  save('pod/token', 'pod');
  save('pod/ca.crt', pem('CERTIFICATE'));
  const places = { home: join(folder, 'home'), serviceAccountFolder: join(folder, 'pod') };
  const serverOf = async (options: object, env: NodeJS.ProcessEnv) =>
    (await connect(options, { ...places, env })).server;
  const pod = { KUBERNETES_SERVICE_HOST: '::1', KUBERNETES_SERVICE_PORT: '6443' };
  const all = { ...pod, KUBECONFIG: ['absent', '', save('env', kubeconfig('env.invalid'))].join(delimiter) };
  assert.equal(await serverOf({ kubeconfig: save('flag', kubeconfig('flag.invalid')) }, all), 'https://flag.invalid');
  assert.equal(await serverOf({}, all), 'https://env.invalid');
  assert.equal(await serverOf({}, pod), 'https://[::1]:6443');
  assert.equal(await serverOf({}, {}), 'https://home.invalid');
  assert.equal(await serverOf({ apiserverHost: 'other.invalid:8443' }, pod), 'https://other.invalid:8443');
  await assert.rejects(serverOf({ apiserverHost: 'ftp://x' }, pod), /is not a URL/);
  await assert.rejects(serverOf({}, { KUBECONFIG: 'absent' }), /\$KUBECONFIG names no file/);
  await assert.rejects(connect({}, { env: {}, home: folder, serviceAccountFolder: folder }), /Pass --kubeconfig/);
});

test('of several files the first to define a name wins, and paths are relative to their own file', () => {
  const first = save('one/config', 'users: [{name: main, user: {tokenFile: token}}]');
  const second = save('two/config', kubeconfig('two.invalid', 'token: lost', 'certificate-authority: ca.crt'));
  const { cluster, userFields } = readContext([first, save('empty', ''), second, save('three', kubeconfig('lost'))]);
  assert.deepEqual([cluster.server, cluster.caFile], ['https://two.invalid', join(folder, 'two/ca.crt')]);
  assert.deepEqual(userFields, { tokenFile: join(folder, 'one/token') });
  assert.throws(() => readContext([second], 'other'), /no context "other". Add it, or use one of: main/);
});

test('a file reads the same however it was saved', () => {
  const clean = kubeconfig('a.invalid');
  const expected = readContext([save('clean', clean)]);
  const windows = `\uFEFF${clean.replaceAll('\n', '\r\n')}`;
  for (const content of [windows, Buffer.from(windows, 'utf16le'), `---\n---\n${clean}---\n`]) {
    assert.deepEqual(readContext([save('variant', content)]), expected);
  }
});

test('a token file that PowerShell wrote reads, and another encoding is refused with its line', async () => {
  save('utf16-token', Buffer.from('\uFEFFs3cret\r\n', 'utf16le'));
  const { headers } = await identityOf(save('by-file', kubeconfig('a.invalid', 'tokenFile: utf16-token')));
  assert.equal(headers.Authorization, 'Bearer s3cret');
  const latin1 = save('latin1', Buffer.from(kubeconfig('a.invalid', 'as: jürgen'), 'latin1'));
  assert.throws(() => readContext([latin1]), /latin1: line 11 is not valid UTF-8\. Save the file as UTF-8/);
});

test('merge keys, repeated keys, tags and further documents are accepted', () => {
  const clean = kubeconfig('a.invalid');
  const expected = readContext([save('clean', clean)]);
  for (const content of [
    `base: &base {token: s3cret}\n${kubeconfig('a.invalid', '<<: *base')}`,
    `base: &base {token: s3cret}\n${kubeconfig('a.invalid', '!!merge <<: *base')}`,
    `base: &base {token: old}\n${kubeconfig('a.invalid', '<<: *base, token: s3cret')}`,
    kubeconfig('a.invalid', 'token: old, token: s3cret'),
    kubeconfig('a.invalid', 'token: !secret s3cret'),
    `# generated\n---\n${clean}---\n${kubeconfig('b.invalid')}---\nbroken: [`,
  ]) {
    assert.deepEqual(readContext([save('variant', content)]), expected, content);
  }
});

test('certificates and TLS settings become request options', async () => {
  save('client.key', `\uFEFF${pem('KEY')}\n`);
  const user = `client-certificate-data: ${btoa(pem('CLIENT'))}, client-key: client.key, as: viewer`;
  const cluster = `certificate-authority-data: ${btoa(pem('CA'))}, tls-server-name: api.invalid`;
  const { ca, cert, key, ...rest } = await identityOf(save('tls', kubeconfig('a.invalid', user, cluster)));
  assert.deepEqual(
    [ca, cert, key].map((bytes) => String(bytes).trim()),
    ['CA', 'CLIENT', 'KEY'].map(pem),
  );
  assert.deepEqual(rest, {
    servername: 'api.invalid',
    rejectUnauthorized: true,
    headers: { 'Impersonate-User': 'viewer' },
  });
  const insecure = save('insecure', kubeconfig('a.invalid', '', 'insecure-skip-tls-verify: true'));
  assert.equal((await identityOf(insecure)).rejectUnauthorized, false);
});

test('an exec plugin gives the token, and a proxy gives the agent', async () => {
  const plugin = save('plugin.cjs', 'console.log(JSON.stringify({ status: { token: "made" } }))');
  const exec = `exec: ${JSON.stringify({ command: process.execPath, args: [plugin] })}`;
  const identity = await identityOf(save('exec', kubeconfig('a.invalid', exec)));
  assert.equal(identity.headers.Authorization, 'Bearer made');
  assert.equal('agent' in identity, false);
  const proxied = await identityOf(save('proxy', kubeconfig('a.invalid', 'token: t', 'proxy-url: "http://p.invalid"')));
  assert.equal(proxied.agent?.constructor.name, 'HttpsProxyAgent');
  assert.equal(proxied.headers.Authorization, 'Bearer t');
});

test("an auth-provider's id-token is sent while it lasts", async () => {
  const token = idToken(2 ** 32);
  const { headers } = await identityOf(save('oidc', kubeconfig('a.invalid', oidcUser(token))));
  assert.equal(headers.Authorization, `Bearer ${token}`);
});

test('the environment names a proxy by the rules of Go', () => {
  const isProxied = (server: string, NO_PROXY = '') =>
    proxyFromEnvironment(new URL(server), { https_proxy: 'proxy.invalid:3128', NO_PROXY }) ===
    'http://proxy.invalid:3128';
  for (const server of ['https://localhost', 'https://127.0.0.2', 'https://[::1]', 'http://api.corp.test']) {
    assert.equal(isProxied(server), false, server);
  }
  const exempt = {
    'https://api.corp.test': ['*', 'corp.test', '.corp.test', '*.corp.test', 'other, API.corp.test:443'],
    'https://10.1.2.3:6443': ['10.0.0.0/8', '10.1.2.3', '10.1.2.3:6443'],
    'https://[fd00::1]': ['fd00::/8', 'fd00:0::1', '[fd00::1]:443'],
  };
  const others = ',orp.test,.api.corp.test,api.corp.test:80,10.2.0.0/16,10.1.2.3:443,.2.3,fd01::/16';
  for (const [server, entries] of Object.entries(exempt)) {
    assert.equal(isProxied(server, others), true, server);
    for (const entry of entries) assert.equal(isProxied(server, entry), false, `${server} with ${entry}`);
  }
});

test('a bad file is refused with its fault, and without its token', async () => {
  const bomb = Array.from({ length: 40 }, (_, at) => `a${at + 1}: &a${at + 1} [*a${at}, *a${at}]`).join('\n');
  const faults: [string, RegExp][] = [
    [`---\n---\n${kubeconfig('a.invalid', 'token: *s3cret')}`, /bad:13: not valid YAML/],
    [`a0: &a0 [x]\n${bomb}`, /alias expands too far/],
    ['users: &all [*all]', /alias expands too far/],
    [kubeconfig('a.invalid', 'token: "s3cret'), /bad:\d+: not valid YAML/],
    ['s3cret', /is not a kubeconfig/],
    ['', /no current-context/],
    ['current-context: a\ncontexts: {}', /contexts: must be a list/],
    [kubeconfig('a.invalid').replace('server:', 'sever:'), /cluster "main" has no server/],
    [kubeconfig('a.invalid', 'token: [s3cret]'), /users\[0\].user.token: must be text/],
    [kubeconfig('a.invalid', 'exec: {}'), /user.exec.command: is missing/],
    [kubeconfig('a.invalid', '', 'proxy-url: "::s3cret"'), /proxy-url.* is not a URL/],
    [kubeconfig('a.invalid', oidcUser(idToken(1))), /id-token .* has expired. Run any kubectl command/],
    [kubeconfig('a.invalid', 'tokenFile: absent'), /Cannot read the tokenFile .*absent/],
    [kubeconfig('a.invalid', 'client-key-data: s3cret'), /client-key is not PEM/],
    [kubeconfig('a.invalid', 'exec: {command: ./absent}'), /exec command ".*absent" failed/],
    [kubeconfig('a.invalid', 'exec: {command: absent-plugin, installHint: Get it.}'), /ENOENT. Get it.$/],
    [kubeconfig('a.invalid', 'exec: {command: echo, args: [s3cret]}'), /printed no ExecCredential/],
    [kubeconfig('a.invalid', 'exec: {command: "false"}'), /ended with code 1/],
    [kubeconfig('a.invalid', '', 'certificate-authority: absent'), /Cannot use the kubeconfig: ENOENT.*absent/],
  ];
  for (const [content, expected] of faults) {
    const error = await connect({ kubeconfig: save('bad', content) }).catch((thrown) => thrown);
    assert.ok(error instanceof UserError, String(error));
    assert.match(error.message, expected);
    assert.doesNotMatch(error.message, /s3cret/);
  }
  await assert.rejects(connect({ kubeconfig: join(folder, 'absent') }), /Cannot read the kubeconfig/);
});
