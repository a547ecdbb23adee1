// Clients and backends with keys, suites and names that nginx accepts and Envoy by default does not.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import http from 'node:http';
import https from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { after, before, it } from 'node:test';
import type { TLSSocket } from 'node:tls';
import type { Manifest } from '../../rig/api.ts';
import { authority, selfSigned } from '../../rig/certificates.ts';
import type { FilePortico } from '../../rig/files.ts';
import { tlsSecretObject } from '../../rig/objects.ts';
import { scratch } from '../../rig/scratch.ts';
import { until } from '../../rig/wait.ts';
import { serviceFor, settings, site, start } from './fixture.ts';

interface Pair {
  cert: string;
  key: string;
}

const openssl = (args: string[], input?: string): string =>
  execFileSync('openssl', args, { input, encoding: 'utf8', stdio: 'pipe' });

function issue(keyType: string, subject = '/CN=pod.test', options: string[] = []): Pair {
  const { certFile, keyFile } = authority('root');
  const keyOut = join(scratch, 'issued.key');
  const naming = ['-utf8', '-multivalue-rdn', '-subj', subject, '-CA', certFile, '-CAkey', keyFile];
  const keying = ['-nodes', '-newkey', ...keyType.split(' '), '-keyout', keyOut];
  return {
    cert: openssl(['req', '-x509', '-days', '3', ...naming, ...keying, ...options]),
    key: readFileSync(keyOut, 'utf8'),
  };
}

const P256 = 'ec -pkeyopt ec_paramgen_curve:P-256';
const KEYS = { p521: issue('ec -pkeyopt ec_paramgen_curve:P-521'), ed25519: issue('ed25519'), rsa: issue('rsa:2048') };
const OLD_SUITES = ['ECDHE-RSA-AES128-SHA', 'ECDHE-RSA-AES128-SHA256', 'AES128-GCM-SHA256', 'AES256-SHA'];
const VARIABLES = ['s_dn', 'i_dn', 's_dn_legacy', 'serial', 'fingerprint', 'v_start', 'v_end', 'v_remain', 'cert'];

const TO_POD = { 'backend-protocol': 'HTTPS' };
const ASKS_CLIENTS = { 'auth-tls-secret': 'root' };
const own = selfSigned(['dot.test']);
let portico: FilePortico;

async function securePod(name: string, options: https.ServerOptions, annotations = {}): Promise<Manifest[]> {
  const server = https.createServer(options, (_, response) => response.end());
  return [...(await serviceFor(name, server)), site(name, name, { ...TO_POD, ...annotations })];
}

before(async () => {
  const pods = await Promise.all([
    ...Object.entries(KEYS).map(([name, pair]) => securePod(name, pair)),
    ...OLD_SUITES.map((ciphers) => securePod(ciphers.toLowerCase(), { ...KEYS.rsa, ciphers, maxVersion: 'TLSv1.2' })),
    securePod('enciphering', issue('rsa:2048', '/CN=pod.test', ['-addext', 'keyUsage=keyEncipherment']), {
      'proxy-ssl-secret': 'root',
      'proxy-ssl-protocols': 'TLSv1.2',
      'proxy-ssl-ciphers': 'kRSA',
    }),
  ]);
  const { cert, key } = KEYS.ed25519;
  const demanding = await securePod(
    'demanding',
    { ...KEYS.p521, ca: authority('root').cert, requestCert: true },
    { 'proxy-ssl-secret': 'identity' },
  );
  const renegotiating = https.createServer({ ...KEYS.rsa, maxVersion: 'TLSv1.2' }, (request, response) => {
    (request.socket as TLSSocket).renegotiate({ requestCert: true, rejectUnauthorized: false }, () => response.end());
  });
  const echo = http.createServer((request, response) => response.end(JSON.stringify(request.headers)));
  const snippet = VARIABLES.map((name) => `proxy_set_header ${name} $ssl_client_${name};`).join('\n');
  portico = await start([
    ...pods.flat(),
    ...demanding,
    {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: 'identity' },
      stringData: { 'tls.crt': cert, 'tls.key': key },
    },
    ...(await serviceFor('renegotiating', renegotiating)),
    ...(await serviceFor('echo', echo)),
    { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'root' }, stringData: { 'ca.crt': authority('root').cert } },
    tlsSecretObject('default', 'own', own),
    settings({
      'allow-snippet-annotations': 'true',
      'annotations-risk-level': 'Critical',
      'log-format-upstream': '$ssl_client_verify "$ssl_client_s_dn" $ssl_client_i_dn $ssl_client_serial',
    }),
    site('renegotiating', 'renegotiating', TO_POD),
    site('clients', 'echo', { ...ASKS_CLIENTS, 'configuration-snippet': snippet }),
    site('banks', 'echo', { ...ASKS_CLIENTS, 'auth-tls-match-cn': 'CN=bank,organizationIdentifier=PSD-1$' }),
    site('dot', 'echo', {}, 'own'),
  ]);
});
after(() => portico.stop());

async function ask(host: string, identity: Pair, options: https.RequestOptions = {}): Promise<http.IncomingMessage> {
  const { address, https: port } = portico.target;
  const common = { host: address, port, headers: { host }, rejectUnauthorized: false, agent: false };
  const [response] = await once(https.get({ ...common, ...identity, ...options }), 'response');
  return response;
}

it('reaches backends with any key, with older suites, and that renegotiate', async () => {
  for (const name of [...Object.keys(KEYS), ...OLD_SUITES, 'renegotiating', 'enciphering', 'demanding']) {
    assert.equal((await portico.send({ url: `http://${name.toLowerCase()}.test/` })).status, 200, name);
  }
});

it('accepts client certificates with any key', async () => {
  for (const [name, pair] of Object.entries(KEYS)) {
    for (const maxVersion of ['TLSv1.2', 'TLSv1.3'] as const) {
      assert.equal((await ask('clients.test', pair, { maxVersion })).resume().statusCode, 200, `${name} ${maxVersion}`);
    }
  }
});

it("spells a certificate's variables as OpenSSL does", async () => {
  const subject =
    '/jurisdictionC=DE/O=a\\/b/organizationIdentifier=#é\\, "日" +serialNumber=1/CN=Zoë\\\\,2.5.4.97=#0C0141';
  const pair = issue(P256, subject, ['-set_serial', '0x0abc']);
  const printed = (...args: string[]): string =>
    openssl(['x509', '-noout', ...args], pair.cert).replace(/^\w+=|\n$/g, '');
  const expected = {
    'ssl-client-subject-dn': printed('-subject', '-nameopt', 'RFC2253'),
    s_dn: printed('-subject', '-nameopt', 'RFC2253'),
    s_dn_legacy: printed('-subject', '-nameopt', 'compat'),
    i_dn: 'CN=root',
    serial: '0ABC',
    fingerprint: new X509Certificate(pair.cert).fingerprint.replaceAll(':', '').toLowerCase(),
    v_start: printed('-startdate'),
    v_end: printed('-enddate'),
    cert: pair.cert.trim().replaceAll('\n', ' '),
  };
  const seen = (await json(await ask('clients.test', pair))) as Record<string, string>;
  assert.deepEqual(Object.fromEntries(Object.keys(expected).map((name) => [name, seen[name]])), expected);
  const logged = `SUCCESS "${expected.s_dn.replaceAll('\\', '\\x5C').replaceAll('"', '\\x22')}" CN=root 0ABC`;
  await until(20_000, () => assert.ok(readFileSync(portico.program.stdoutFile, 'utf8').includes(logged)));
  assert.match(seen.v_remain ?? '', /^[23]$/);
});

it('matches auth-tls-match-cn against that spelling', async () => {
  const statusOf = async (subject: string) => (await ask('banks.test', issue(P256, subject))).resume().statusCode;
  assert.equal(await statusOf('/organizationIdentifier=PSD-1/CN=bank'), 200);
  assert.equal(await statusOf('/organizationIdentifier=PSD-2/CN=bank'), 403);
  assert.equal(await statusOf('/CN=bank,2.5.4.97=#0C055053442D31'), 403);
});

it("serves a host's certificate for its name with a final dot", async () => {
  const { status, fingerprint } = await portico.send({ url: 'https://dot.test./', sni: 'dot.test.' });
  assert.deepEqual([status, fingerprint], [200, own.fingerprint]);
});
