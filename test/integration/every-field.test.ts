// proto/ is written by hand. Envoy gets bytes by our numbers and shows them by its names, so a slip in either shows.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { it, type TestContext } from 'node:test';
import { ServerCredentials } from '@grpc/grpc-js';
import { pino } from 'pino';
import { TRUST_CHECK } from '../../src/envoy/filters/proxy-trust.ts';
import { envoyArguments } from '../../src/launch/envoy-process.ts';
import { encode } from '../../src/protobuf/encode.ts';
import { hasIPv6 } from '../../src/support/free-ports.ts';
import { MESSAGE_TYPES } from '../../src/xds/resource.ts';
import { AdsServer } from '../../src/xds/server.ts';
import { authority, podCertificate } from '../rig/certificates.ts';
import { writeFolder } from '../rig/files.ts';
import { freePorts, LOOPBACK } from '../rig/loopback.ts';
import { Program } from '../rig/process.ts';
import { envoyPath } from '../rig/tools.ts';
import { Hopeless, until } from '../rig/wait.ts';
import { comparable, dumpOf, nameOf } from './every-field/config-dump.ts';
import { unusedBy } from './every-field/fields.ts';
import { allDrafts, type Rendered, render, type Start, startOf, VARIANTS } from './every-field/variants.ts';

function mutualCredentials(): ServerCredentials {
  const { cert, key } = podCertificate();
  const pair = { cert_chain: Buffer.from(cert), private_key: Buffer.from(key) };
  return ServerCredentials.createSsl(Buffer.from(authority('pods').cert), [pair], true);
}

/** Returns the errors that the server logs, such as rejections. */
async function serve(t: TestContext, { graph, resources, fleets }: Rendered, { options }: Start): Promise<string[]> {
  const errors: string[] = [];
  const log = pino({ level: 'error' }, { write: (line) => errors.push(line) });
  const server = new AdsServer({ graph, resources, fleets, log, batchBegan: () => 0 });
  t.after(() => server.close());
  const { ads, tls } = options;
  const address = 'socketPath' in ads ? ads : { host: LOOPBACK, port: ads.port };
  await server.listen(address, tls && mutualCredentials());
  server.open();
  return errors;
}

function runEnvoy(t: TestContext, { bootstrap, secretFiles }: Start): Program {
  for (const [path, content] of secretFiles) writeFileSync(path, JSON.stringify(content));
  const bootstrapPath = join(writeFolder({}), 'bootstrap.pb');
  writeFileSync(bootstrapPath, encode(bootstrap.type, bootstrap.message));
  const envoy = new Program('envoy', envoyPath(), envoyArguments({ bootstrapPath, concurrency: 1, logLevel: 'warn' }));
  t.after(() => envoy.stop());
  return envoy;
}

it('the variants use every field of proto/', async () => {
  // Only a scope that is sent again after a NACK has a name, which rejections.test.ts shows Envoy.
  const resent = { type: MESSAGE_TYPES.scopes, message: { route_configuration: { name: 'resent' } } };
  const unused = unusedBy([...(await allDrafts()), resent]);
  const advice = 'Use these in test/integration/every-field/, or remove them from proto/:';
  assert.ok(unused.length === 0, [advice, ...unused].join('\n  '));
});

/** Envoy's dump leaves out chains, the error log's rates, and the trust check. Other tests show that they work. */
function isDumped({ type, message }): boolean {
  return type !== MESSAGE_TYPES.chains && type !== MESSAGE_TYPES.tokenBuckets && message.name !== TRUST_CHECK;
}

for (const variant of VARIANTS) {
  it(`Envoy holds what was meant: ${variant.name}`, async (t) => {
    const ports = await freePorts(
      'http',
      'https',
      'admin',
      'tcp',
      'udp',
      'redirect',
      'backend',
      'ads',
      'gatewayTls',
      'gatewayTcp',
      'gatewayUdp',
    );
    const ipv6 = variant.ipv6 && (await hasIPv6());
    if (ipv6 !== variant.ipv6) t.diagnostic('This machine has no IPv6, so ipv4_compat is not sent.');
    const rendered = await render({ ...variant, ipv6 }, ports);
    const start = startOf(variant, ports.admin, ports.ads);
    const errors = await serve(t, rendered, start);
    const envoy = runEnvoy(t, start);

    // Every name on the Gateway's port asks for a client certificate, so no chain names its other connection manager.
    const isAskedFor = ({ message }) => message.name !== `tls-${ports.gatewayTls}`;
    const meant = [start.bootstrap, ...start.secrets, ...rendered.drafts.filter(isDumped).filter(isAskedFor)];
    const held = await until(60_000, async () => {
      envoy.assertRunning();
      if (errors.length > 0) throw new Hopeless(errors.join(''));
      const dump = await dumpOf(ports.admin);
      const names = new Set(dump.map(nameOf));
      const missing = meant.map(nameOf).filter((name) => !names.has(name));
      assert.deepEqual(missing, []);
      return new Map(dump.map((typed) => [nameOf(typed), typed]));
    });
    for (const draft of meant) {
      const name = nameOf(draft);
      assert.deepEqual({ [name]: comparable(held.get(name)) }, { [name]: comparable(draft) });
    }
    assert.doesNotMatch(envoy.stderr(), /deprecated|unknown field/i);
  });
}
