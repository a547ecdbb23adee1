// Which client certificates count as trusted.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { after, it } from 'node:test';
import { FilePortico, writeFolder } from '../rig/files.ts';
import { startEcho } from '../rig/loopback.ts';
import { ingressObject } from '../rig/objects.ts';
import { secret } from './guards/objects.ts';

const CA_CONFIG = `[ca]
default_ca = own
[own]
database = index
new_certs_dir = .
rand_serial = yes
default_md = sha256
default_days = 2
default_crl_days = 2
copy_extensions = copy
policy = any
[any]
commonName = supplied
`;

const folder = writeFolder({ 'ca.conf': CA_CONFIG, index: '' });
const read = (name: string): string => readFileSync(join(folder, name), 'utf8');

function openssl(command: string): void {
  execFileSync('openssl', command.split(' '), { cwd: folder, stdio: 'pipe' });
}

const NEW_KEY = '-nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1';
const asCa = (name: string): string => `ca -batch -config ca.conf -cert ${name}.crt -keyfile ${name}.key`;

function issue(name: string, issuer: string, extension = 'basicConstraints=CA:FALSE', dates = ''): void {
  openssl(`req -new ${NEW_KEY} -subj /CN=${name} -addext ${extension} -keyout ${name}.key -out ${name}.csr`);
  openssl(`${asCa(issuer)} -notext -in ${name}.csr -out ${name}.crt ${dates}`.trim());
}

openssl(`req -x509 ${NEW_KEY} -subj /CN=root -days 2 -keyout root.key -out root.crt`);
issue('upper', 'root', 'basicConstraints=CA:TRUE');
issue('lower', 'upper', 'basicConstraints=CA:TRUE');
issue('near', 'root');
issue('far', 'upper');
issue('farther', 'lower');
issue('usurper', 'near');
issue('server', 'root', 'extendedKeyUsage=serverAuth');
issue('expired', 'root', undefined, '-startdate 20200101000000Z -enddate 20200102000000Z');
issue('revoked', 'root');
openssl(`${asCa('root')} -revoke revoked.crt`);
openssl(`${asCa('root')} -gencrl -out root.crl`);

const app = await startEcho('app');

function site(name: string, secretName: string, more = {}): object {
  const annotations = { 'auth-tls-secret': `default/${secretName}`, ...more };
  return ingressObject({ name, host: `${name}.test`, service: 'app', annotations });
}

const portico = await FilePortico.start({
  'objects.yaml': [
    ...app.objects,
    secret('root', { 'ca.crt': read('root.crt') }),
    secret('with-list', { 'ca.crt': read('root.crt'), 'ca.crl': read('root.crl') }),
    secret('upper', { 'ca.crt': read('upper.crt') }),
    site('usual', 'root'),
    site('deep', 'root', { 'auth-tls-verify-depth': 2 }),
    site('listing', 'with-list'),
    site('upper', 'upper'),
    site('lax', 'root', { 'auth-tls-verify-client': 'optional_no_ca' }),
  ],
});
after(() => portico.stop());

/** `chain` names the certificates that the client sends, its own first. */
async function statusOf(site: string, chain: string, sni = site): Promise<number> {
  const names = chain.split(' ');
  const request = get({
    host: portico.target.address,
    port: portico.target.https,
    servername: `${sni}.test`,
    headers: { host: `${site}.test` },
    cert: names.map((name) => read(`${name}.crt`)).join(''),
    key: read(`${names[0]}.key`),
    rejectUnauthorized: false,
    agent: false,
  });
  const [response] = await once(request, 'response');
  return response.resume().statusCode;
}

it('auth-tls-verify-depth counts the CAs between the client and the root', async () => {
  assert.equal(await statusOf('usual', 'near'), 200);
  assert.equal(await statusOf('usual', 'far upper'), 200);
  assert.equal(await statusOf('usual', 'farther lower upper'), 400);
  assert.equal(await statusOf('deep', 'farther lower upper'), 200);
});

it('a certificate is refused if it has expired, is for servers, or was issued by another client', async () => {
  for (const chain of ['expired', 'server', 'usurper near']) assert.equal(await statusOf('usual', chain), 400, chain);
});

it('a revoked certificate is refused, even over the handshake of a host that lacks the list', async () => {
  assert.equal(await statusOf('listing', 'near'), 200);
  assert.equal(await statusOf('listing', 'revoked'), 400);
  assert.equal(await statusOf('listing', 'revoked', 'usual'), 421);
});

it('an intermediate CA by itself vouches for its own clients alone', async () => {
  assert.equal(await statusOf('upper', 'far'), 200);
  assert.equal(await statusOf('upper', 'near root'), 400);
});

it('the handshake of a host that takes any certificate opens no stricter host', async () => {
  assert.equal(await statusOf('lax', 'expired'), 200);
  assert.equal(await statusOf('usual', 'expired', 'lax'), 400);
});
