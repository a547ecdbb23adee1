import assert from 'node:assert/strict';
import { it } from 'node:test';
import type { Explanation } from '../../src/answers/explain/explanation.ts';
import { NAMES_FOR_A_WILDCARD } from '../../src/model/server-name.ts';
import { askJson } from '../rig/answers.ts';
import { selfSigned } from '../rig/certificates.ts';
import { FilePortico } from '../rig/files.ts';
import { ingressObject, tlsSecretObject } from '../rig/objects.ts';

it('a wildcard that stands for many hosts leaves the others their own certificates', async () => {
  const certificates = { shared: selfSigned(['*.a.test']), own: selfSigned(['own.a.test']) };
  const site = (name: string, tls: string) => ingressObject({ name, host: `${name}.a.test`, service: 'app', tls });
  const portico = await FilePortico.start({
    'all.yaml': [
      ...Object.entries(certificates).map(([name, pair]) => tlsSecretObject('default', name, pair)),
      ...Array.from({ length: NAMES_FOR_A_WILDCARD }, (_, at) => site(`h${at}`, 'shared')),
      site('own', 'own'),
    ],
  });
  const servedFor = async (host: string) => {
    const { fingerprint } = await portico.send({ url: `https://${host}/` });
    return Object.entries(certificates).find(([, pair]) => pair.fingerprint === fingerprint)?.[0] ?? 'default';
  };
  const hosts = ['h7.a.test', 'own.a.test', 'unknown.a.test', 'deeper.h7.a.test', 'b.test'];
  assert.deepEqual(await Promise.all(hosts.map(servedFor)), ['shared', 'own', 'shared', 'default', 'default']);
  const explained = askJson<Explanation>(['explain', 'https://unknown.a.test/', portico.folder]);
  assert.equal(explained.json.tls.certificate.secret, 'default/shared');
  await portico.stop();
});
