// Each kubeconfig is given to the real kubectl and to Portico, and the API server says whom it takes them for.

import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import net from 'node:net';
import { delimiter, join } from 'node:path';
import { before, describe, it } from 'node:test';
import { promisify } from 'node:util';
import { connect } from '../../src/kubernetes/connect.ts';
import { KINDS } from '../../src/objects/kinds.ts';
import { listen } from '../integration/options/fixture.ts';
import { API_SERVER } from '../rig/api.ts';
import { authority } from '../rig/certificates.ts';
import { startCluster } from '../rig/cluster.ts';
import { PORTICO } from '../rig/portico.ts';
import { scratch } from '../rig/scratch.ts';
import { lacking, toolPath } from '../rig/tools.ts';

const REVIEWS = { apiVersion: 'authentication.k8s.io/v1', kind: 'SelfSubjectReview', plural: 'selfsubjectreviews' };
const EXEC_API = 'client.authentication.k8s.io/v1';
const folder = join(scratch, 'kube');
const inFolder = (name: string): string => join(folder, name);

/** Notes each run, prompts, and prints the next of the statuses in $STATUSES. */
const PLUGIN = `#!${process.execPath}
const fs = require('node:fs');
fs.appendFileSync(__dirname + '/runs', process.env.KUBERNETES_EXEC_INFO.trim() + '\\n');
console.error('Enter the code ABCD');
const statuses = JSON.parse(process.env.STATUSES);
const status = statuses[fs.readFileSync(__dirname + '/runs', 'utf8').trim().split('\\n').length - 1] ?? statuses.at(-1);
console.log(JSON.stringify({ apiVersion: '${EXEC_API}', kind: 'ExecCredential', status }));
`;

function execOf(...statuses: object[]) {
  const env = [{ name: 'STATUSES', value: JSON.stringify(statuses) }];
  return { apiVersion: EXEC_API, command: './plugin.cjs', env, interactiveMode: 'IfAvailable' };
}

/** What the plugin was told in each run since the last call. */
function takeRuns(): object[] {
  const lines = readFileSync(inFolder('runs'), 'utf8').trim().split('\n');
  rmSync(inFolder('runs'));
  return lines.map((line) => JSON.parse(line));
}

function save(name: string, user: object, cluster: object = {}): string {
  const config = {
    'current-context': 'main',
    contexts: [{ name: 'main', context: { cluster: 'main', user: 'main' } }],
    clusters: [
      { name: 'main', cluster: { server: API_SERVER.url, 'certificate-authority': API_SERVER.caFile, ...cluster } },
      { name: 'unfinished', cluster: {} },
    ],
    users: [{ name: 'main', user }],
  };
  writeFileSync(inFolder(name), JSON.stringify(config));
  return inFolder(name);
}

const run = (program: string, args: string[], env: object) =>
  promisify(execFile)(program, args, { env: { PATH: process.env.PATH, HOME: scratch, ...env } });
const clientOf = (env: NodeJS.ProcessEnv) => connect({}, { env, home: scratch, serviceAccountFolder: scratch });

/** Returns the user that both are taken for. */
async function assertSameUser(env: NodeJS.ProcessEnv) {
  const { stdout } = await run(toolPath('kubectl'), ['auth', 'whoami', '--output=json'], env);
  const { status } = await (await clientOf(env)).create(REVIEWS, {});
  assert.deepEqual(status.userInfo, JSON.parse(stdout).status.userInfo);
  return status.userInfo;
}

describe('like kubectl, Portico', { skip: lacking('kubectl') }, () => {
  before(async () => {
    const { certFile, keyFile } = authority('users');
    await startCluster([`--client-ca-file=${certFile}`]);
    mkdirSync(folder);
    writeFileSync(inFolder('plugin.cjs'), PLUGIN, { mode: 0o755 });
    writeFileSync(inFolder('token'), `${API_SERVER.token}\n`);
    const key = ['-nodes', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-keyout', 'ada.key'];
    const signing = ['-subj', '/CN=ada', '-CA', certFile, '-CAkey', keyFile, '-out', 'ada.crt'];
    execFileSync('openssl', ['req', '-x509', ...key, ...signing], { cwd: folder, stdio: 'pipe' });
  });

  it('signs in with a token, a file, a certificate, or as another user', async () => {
    const { token } = API_SERVER;
    const users: [object, string][] = [
      [{ token: 'outdated', tokenFile: 'token' }, 'admin'],
      [{ token, tokenFile: 'absent' }, 'admin'],
      [{ token, exec: { ...execOf(), command: 'never-run' } }, 'admin'],
      [{ 'client-certificate': 'ada.crt', 'client-key': 'ada.key' }, 'ada'],
      [{ token, as: 'josé', 'as-uid': '7', 'as-groups': ['a', 'b'], 'as-user-extra': { 'x.test/y': ['z'] } }, 'josé'],
    ];
    for (const [user, name] of users) {
      assert.equal((await assertSameUser({ KUBECONFIG: save('plain', user) })).username, name);
    }
  });

  it('merges the files of $KUBECONFIG', async () => {
    const user = { token: API_SERVER.token, as: 'first' };
    writeFileSync(inFolder('first'), JSON.stringify({ clusters: null, users: [{ name: 'main', user }] }));
    const files = [inFolder('absent'), inFolder('first'), save('second', { token: 'lost' })];
    assert.equal((await assertSameUser({ KUBECONFIG: files.join(delimiter) })).username, 'first');
  });

  it('tells a plugin about the cluster, and takes its certificate', async () => {
    const [clientCertificateData, clientKeyData] = ['ada.crt', 'ada.key'].map((name) =>
      readFileSync(inFolder(name), 'utf8'),
    );
    const exec = { ...execOf({ clientCertificateData, clientKeyData }), provideClusterInfo: true };
    const extensions = [{ name: 'client.authentication.k8s.io/exec', extension: { audience: 'ours' } }];
    assert.equal((await assertSameUser({ KUBECONFIG: save('exec', { exec }, { extensions }) })).username, 'ada');
    const [kubectl, ...portico] = takeRuns();
    assert.deepEqual(portico, [kubectl]);
  });

  it("shows a plugin's prompt", async () => {
    const KUBECONFIG = save('prompt', { exec: execOf({ token: API_SERVER.token }) });
    const { stderr } = await run(process.execPath, [PORTICO, 'list'], { KUBECONFIG });
    assert.match(stderr, /Enter the code ABCD/);
    assert.equal(takeRuns().length, 1);
  });

  it('runs a plugin again after a 401, once for all requests', async () => {
    const revoked = { token: 'revoked', expirationTimestamp: '2999-01-01T00:00:00Z' };
    const client = await clientOf({
      KUBECONFIG: save('revoked', { exec: execOf(revoked, { token: API_SERVER.token }) }),
    });
    await Promise.all(['a', 'b', 'c', 'd'].map((name) => client.get(KINDS.secrets, `default/${name}`)));
    assert.equal(takeRuns().length, 2);
  });

  it('goes through $HTTPS_PROXY, unless $NO_PROXY names the server', async () => {
    const tunnels: string[] = [];
    const proxy = http.createServer().on('connect', ({ url }, near) => {
      tunnels.push(url);
      const far = net.connect(Number(new URL(API_SERVER.url).port), '127.0.0.1').on('error', () => near.destroy());
      near.write('HTTP/1.1 200 OK\r\n\r\n');
      near.pipe(far).pipe(near);
    });
    // This network has no route to that address.
    const cluster = { server: 'https://192.0.2.1:6443', 'tls-server-name': 'kubernetes' };
    const KUBECONFIG = save('proxied', { token: API_SERVER.token }, cluster);
    const env = { KUBECONFIG, HTTPS_PROXY: `127.0.0.1:${await listen(proxy)}` };
    await assertSameUser(env);
    assert.deepEqual(new Set(tunnels), new Set(['192.0.2.1:6443']));

    const direct = { ...env, NO_PROXY: 'example.com,192.0.2.0/24' };
    await assert.rejects(run(toolPath('kubectl'), ['auth', 'whoami'], direct), /unreachable/);
    await assert.rejects((await clientOf(direct)).create(REVIEWS, {}), /UNREACH/);
  });
});
