import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { connect } from '../../../src/sources/kubernetes/connect.ts';
import { Credentials } from '../../../src/sources/kubernetes/credentials.ts';
import { readKubeconfigs } from '../../../src/sources/kubernetes/kubeconfig.ts';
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

const identityOf = async (path: string) => new Credentials(await readKubeconfigs([path])).current();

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
  assert.equal(await serverOf({ apiServerHost: 'other.invalid:8443' }, pod), 'https://other.invalid:8443');
  await assert.rejects(serverOf({ apiServerHost: 'ftp://x' }, pod), /is not a URL/);
  await assert.rejects(serverOf({}, { KUBECONFIG: 'absent' }), /\$KUBECONFIG names no file/);
  await assert.rejects(connect({}, { env: {}, home: folder, serviceAccountFolder: folder }), /Pass --kubeconfig/);
});

test('of several files the first to define a name wins, and paths are relative to their own file', async () => {
  const first = save('one/config', 'users: [{name: main, user: {tokenFile: token}}]');
  const second = save('two/config', kubeconfig('two.invalid', 'token: lost', 'certificate-authority: ca.crt'));
  assert.deepEqual(await readKubeconfigs([first, save('empty', ''), second]), {
    cluster: { server: 'https://two.invalid', 'certificate-authority': join(folder, 'two/ca.crt') },
    user: { tokenFile: join(folder, 'one/token') },
  });
  await assert.rejects(readKubeconfigs([second], 'other'), /no context "other". Add it, or use one of: main/);
});

test('a file reads the same however it was saved', async () => {
  const clean = kubeconfig('a.invalid');
  const expected = await readKubeconfigs([save('clean', clean)]);
  const windows = `\uFEFF${clean.replaceAll('\n', '\r\n')}`;
  for (const content of [windows, Buffer.from(windows, 'utf16le'), `---\n---\n${clean}---\n`]) {
    assert.deepEqual(await readKubeconfigs([save('variant', content)]), expected);
  }
});

test('certificates and TLS settings become request options', async () => {
  save('client.key', `\uFEFF${pem('KEY')}\n`);
  const user = `client-certificate-data: ${btoa(pem('CLIENT'))}, client-key: client.key, as: viewer`;
  const cluster = `certificate-authority-data: ${btoa(pem('CA'))}, tls-server-name: api.invalid`;
  assert.deepEqual(await identityOf(save('tls', kubeconfig('a.invalid', user, cluster))), {
    ca: pem('CA'),
    cert: pem('CLIENT'),
    key: pem('KEY'),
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

test('a bad file is refused with its fault, and without its token', async () => {
  const faults: [string, RegExp][] = [
    [kubeconfig('a.invalid', 'token: "s3cret'), /bad:\d+: not valid YAML/],
    ['s3cret', /is not a kubeconfig/],
    ['', /no current-context/],
    ['current-context: a\ncontexts: {}', /contexts must be a list/],
    [kubeconfig('a.invalid').replace('server:', 'sever:'), /cluster "main" has no server/],
    [kubeconfig('a.invalid', 'token: [s3cret]'), /user "main": token must be text/],
    [kubeconfig('a.invalid', 'tokenFile: absent'), /Cannot read the tokenFile .*absent/],
    [kubeconfig('a.invalid', 'client-key-data: s3cret'), /client-key-data is not PEM/],
    [kubeconfig('a.invalid', 'exec: {command: ./absent}'), /exec command ".*absent" failed/],
  ];
  for (const [content, expected] of faults) {
    const error = await connect({ kubeconfig: save('bad', content) }).catch((thrown) => thrown);
    assert.ok(error instanceof UserError, String(error));
    assert.match(error.message, expected);
    assert.doesNotMatch(error.message, /s3cret/);
  }
  await assert.rejects(connect({ kubeconfig: join(folder, 'absent') }), /Cannot read the kubeconfig/);
});
