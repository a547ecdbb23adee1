// `portico diff`, where a host passes between an Ingress and a route.

import { test } from 'node:test';
import type { Difference } from '../../../src/answers/diff/change.ts';
import { type DiffFlags, runDiff } from '../../../src/answers/diff/run.ts';
import { configMapObject, fileOf } from '../../rig/answers.ts';
import { NO_FLAGS } from '../../rig/check.ts';
import { filter, gateway, listener, orDefaultCertificate, routeObject, ruleTo } from '../../rig/gateway-objects.ts';
import { ingressObject, serviceObject } from '../../rig/objects.ts';

async function compare(old: object[], next: object[], given = {}) {
  const { text, json, exitCode } = await runDiff(fileOf(old), fileOf(next), {} as DiffFlags, { ...NO_FLAGS, given });
  return { text: text(), json: json as Difference, exitCode };
}

const SHARED = { sharedGateway: 'default/edge' };
const LISTENERS = [listener('http', 'HTTP', 80), listener('https', 'HTTPS', 443, orDefaultCertificate())];
const edge = gateway('edge', LISTENERS);
const route = (rule: object, parents = 'edge', host = 'shop.test') =>
  routeObject('HTTPRoute', host.replace('.test', ''), { parents, hostnames: [host], rules: [rule] });

const settings = configMapObject('default', 'portico-controller', { hsts: 'false', 'proxy-body-size': '0' });
const annotations = { 'permanent-redirect': 'https://new.test/' };
const ingress = ingressObject({ name: 'shop', host: 'shop.test', service: 'web', annotations });
const redirecting = (statusCode: number) => ({
  filters: [
    filter('RequestRedirect', {
      scheme: 'https',
      hostname: 'new.test',
      path: { type: 'ReplaceFullPath', replaceFullPath: '/' },
      statusCode,
    }),
  ],
});

test('explore', async () => {
  const plain = ingressObject({ name: 'shop', hosts: ['shop.test', 'b.test'], service: 'web', tls: 'shop' });
  const web = serviceObject({ namespace: 'default', name: 'web', portName: 'http', port: 80, targetPort: 8080 });
  console.log((await compare([settings, ingress], [edge, route(redirecting(301))])).text);
  console.log(
    (
      await compare(
        [plain, web],
        [
          gateway('edge', [LISTENERS[0], listener('https', 'HTTPS', 443, orDefaultCertificate('shop'))]),
          route(ruleTo('web')),
        ],
        SHARED,
      )
    ).text,
  );
  console.log((await compare([plain], [plain, edge, route(ruleTo('web'))], SHARED)).text);
  console.log((await compare([plain], [plain, edge, route(ruleTo('web'))])).text);
  console.log(
    (await compare([edge, route(ruleTo('web'))], [ingressObject({ name: 'shop', host: 'shop.test', service: 'web' })]))
      .text,
  );
});
