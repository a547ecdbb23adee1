import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { readTrust } from '../../../src/references/certificates/client-trust.ts';
import { checkKeyPair } from '../../../src/references/certificates/key-pair.ts';
import { derOf, readRevocations } from '../../../src/references/certificates/pem.ts';
import { ValueError } from '../../../src/references/value-error.ts';
import { authority } from '../../rig/certificates.ts';
import { scratch } from '../../rig/scratch.ts';

const openssl = (...args: string[]): string => String(execFileSync('openssl', args, { stdio: 'pipe' }));
const times = <T>(count: number, make: (index: number) => T): T[] => Array.from({ length: count }, (_, at) => make(at));

describe('a key pair', () => {
  const curve = (name: string) => `-newkey ec -pkeyopt ec_paramgen_curve:${name}`;
  const extended = (...extensions: string[]) => [curve('P-256'), ...extensions].join(' -addext ');
  const pairs: [what: string, options: string, fault?: RegExp][] = [
    ['on P-256', curve('P-256')],
    ['on P-384', curve('P-384')],
    ['on P-521', curve('P-521')],
    ['of RSA, which need not sign', '-newkey rsa:2048 -addext keyUsage=keyEncipherment'],
    ['of Ed25519', '-newkey ed25519'],
    ['that may sign', extended('keyUsage=critical,digitalSignature,decipherOnly')],
    ['with the bytes of must-staple in another extension', extended('1.2.3.4=DER:06082b06010505070118')],
    ['with the bytes of a key usage in another extension', extended('1.2.3.4=DER:0603551d0f040403020308')],
    ['on another curve', curve('secp256k1'), /curve other than/],
    ['on a curve that is spelt out', `${curve('P-256')} -pkeyopt ec_param_enc:explicit`, /curve other than/],
    ['of RSA with three primes', '-newkey rsa:2048 -pkeyopt rsa_keygen_primes:3', /unusual form/],
    ['that may not sign', extended('keyUsage=keyAgreement'), /lacks digitalSignature/],
    ['that may not sign, critically', extended('keyUsage=critical,keyAgreement'), /lacks digitalSignature/],
    ['that must staple', extended('tlsfeature=status_request'), /OCSP stapling/],
    ['with too many extensions', extended(...times(101, (at) => `1.2.3.${at}=DER:0500`)), /over 100 extensions/],
  ];
  for (const [what, options, fault] of pairs) {
    it(`${what} is ${fault ? 'refused' : 'usable'}`, () => {
      const keyFile = join(scratch, 'pair.key');
      const cert = openssl('req', '-x509', '-nodes', '-subj', '/CN=a.test', '-keyout', keyFile, ...options.split(' '));
      const checked = checkKeyPair({ 'tls.crt': cert, 'tls.key': readFileSync(keyFile, 'utf8') });
      assert.match('unusable' in checked ? checked.unusable : 'usable', fault ?? /^usable$/);
    });
  }
});

describe('a revocation list', () => {
  function listOf(serials: string[]): string {
    const [database, config] = [join(scratch, 'revoked.txt'), join(scratch, 'revoking.cnf')];
    const rows = serials.map((serial) => `R\t400101000000Z\t250101000000Z\t${serial}\tunknown\t/CN=${serial}\n`);
    writeFileSync(database, rows.join(''));
    writeFileSync(config, `[ca]\ndefault_ca = own\n[own]\ndatabase = ${database}\ndefault_md = sha256\n`);
    const { certFile, keyFile } = authority('revoking');
    return openssl('ca', '-gencrl', '-crldays', '2', '-config', config, '-cert', certFile, '-keyfile', keyFile);
  }
  const numbered = (count: number): string => listOf(times(count, (at) => (0x100000 + at).toString(16)));
  const asPem = (der: Buffer): string => `-----BEGIN X509 CRL-----\n${der.toString('base64')}\n-----END X509 CRL-----`;

  function read(list: string): string[] | undefined {
    const data = { 'ca.crl': list };
    assert.ok(readRevocations(data));
    return readTrust(data).revoked;
  }

  it('gives its serials without leading zeros', () => {
    assert.deepEqual(read(listOf([])), []);
    assert.deepEqual(read(listOf(['0A', 'FF01']) + listOf(['7F'.repeat(20)])), ['7f'.repeat(20), 'a', 'ff01']);
  });

  it('is used whatever its size, and its serials are listed up to 250 in all', () => {
    assert.equal(read(numbered(250))?.length, 250);
    assert.equal(read(numbered(251)), undefined);
    assert.equal(read(numbered(100).repeat(250)), undefined);
    const large = numbered(35_000);
    assert.ok(large.length > 1_000_000);
    assert.equal(read(large), undefined);
  });

  it('is refused if it is cut short, has a tail, or only nests', () => {
    const whole = derOf(numbered(3));
    const LEVELS = 150_000;
    const nested = Buffer.concat(
      times(LEVELS, (level) => {
        const header = Buffer.from([0x30, 0x83, 0, 0, 0]);
        header.writeUIntBE((LEVELS - level - 1) * header.length, 2, 3);
        return header;
      }),
    );
    const endless = Buffer.from('3080'.repeat(LEVELS), 'hex');
    for (const der of [whole.subarray(0, -1), Buffer.concat([whole, Buffer.from([5, 0])]), nested, endless]) {
      assert.throws(() => read(asPem(der)), /has no whole revocation list/);
    }
  });

  it('is read or refused, whichever bytes are damaged', () => {
    const whole = derOf(numbered(3));
    const damage = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { minLength: 1, maxLength: 8 });
    const survives = fc.property(damage, (changes) => {
      const der = Buffer.from(whole);
      for (const [at, byte] of changes) der[at] = byte;
      try {
        read(asPem(der));
      } catch (error) {
        assert.ok(error instanceof ValueError, String(error));
      }
    });
    fc.assert(survives, { numRuns: 2000 });
  });
});
