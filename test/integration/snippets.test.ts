// Translated snippets on the wire.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import { send } from '../rig/client.ts';
import { FilePortico } from '../rig/files.ts';
import { endpointSliceObject, ingressObject, serviceObject } from '../rig/objects.ts';
import { until } from '../rig/wait.ts';
import { CONFIG_FLAG, settings } from './guards/objects.ts';
import { CASES, HTTP_SNIPPET } from './snippets/cases.ts';
import { backend, backendPort, runSteps, withBackend } from './snippets/steps.ts';

const service = { namespace: 'default', name: 'app', portName: 'http', port: 80, targetPort: backendPort };

function site(name: string, host: string, { server = '', location = '' }): object {
  const annotations = { 'server-snippet': withBackend(server), 'configuration-snippet': withBackend(location) };
  return ingressObject({ name, host, service: 'app', annotations });
}

const ON_WILDCARDS = ['dot-files', 'map', 'geo', 'variables', 'input-headers', 'order', 'gzip'];

const portico = await FilePortico.start(
  {
    'objects.yaml': [
      settings({ 'http-snippet': withBackend(HTTP_SNIPPET), 'server-snippet': 'ssl_protocols TLSv1.2;' }),
      serviceObject(service),
      endpointSliceObject(service, ['127.0.0.1']),
      ...Object.entries(CASES).map(([name, spec]) => site(name, `${name}.test`, spec)),
      ...ON_WILDCARDS.map((name) => site(`wild-${name}`, `*.${name}.test`, CASES[name] ?? {})),
      site('tls', 'tls.test', { server: 'ssl_protocols TLSv1.3; return 200 $ssl_protocol;' }),
    ],
  },
  [CONFIG_FLAG],
);
after(async () => {
  await portico.stop();
  backend.close();
});
const ask = (request) => send(request, portico.target);
await until(60_000, async () => assert.equal((await ask({ url: 'http://charset.test/' })).status, 200));

for (const [name, spec] of Object.entries(CASES)) {
  it(name, async () => {
    await runSteps(`${name}.test`, spec, ask);
    if (ON_WILDCARDS.includes(name)) await runSteps(`Any.${name}.test`, spec, ask);
  });
}

it('ssl_protocols counts in the ConfigMap, and not on one host', async () => {
  await until(60_000, async () => assert.equal((await ask({ url: 'https://tls.test/' })).body, 'TLSv1.2'));
});
