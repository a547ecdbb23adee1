import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { AnswerFlags } from '../../../src/answers/answer.ts';
import type { IngressListing } from '../../../src/answers/list/list.ts';
import { runList } from '../../../src/answers/list/run.ts';
import { fileOf } from '../../rig/answers.ts';
import { NO_FLAGS } from '../../rig/check.ts';
import {
  backendRef,
  gateway,
  gatewayClass,
  listener,
  listenerSet,
  PASSING_THROUGH,
  parentRef,
  routeObject,
  ruleTo,
  terminating,
} from '../../rig/gateway-objects.ts';
import { ingressObject, tlsSecretObject } from '../../rig/objects.ts';

async function list(objects: object[]) {
  const { text, json } = await runList([fileOf(objects)], {} as AnswerFlags, NO_FLAGS);
  return { text: text(), json: json as IngressListing };
}

const WEB = listener('web', 'HTTP', 80);
const TO_WEB = [{ backendRefs: [backendRef('web')] }];
const route = (kind: string, name: string, parents: string | object[] = 'edge', more = {}) =>
  routeObject(kind, name, { parents, rules: TO_WEB, ...more });
const states = (rows: { name: string; state: string }[] = []) =>
  Object.fromEntries(rows.map((row) => [row.name, row.state]));

test('list shows routes of all five kinds with their listeners, and no word of Ingresses', async () => {
  const { text, json } = await list([
    gateway('edge', [
      WEB,
      listener('sni', 'TLS', 443, PASSING_THROUGH),
      listener('db', 'TCP', 5432),
      listener('dns', 'UDP', 53),
    ]),
    route('HTTPRoute', 'shop', 'edge', { hostnames: ['shop.test'], rules: [ruleTo('web')] }),
    route('GRPCRoute', 'cart'),
    route('TLSRoute', 'vault', 'edge', { hostnames: ['vault.test'] }),
    route('TCPRoute', 'db'),
    route('UDPRoute', 'dns'),
  ]);
  assert.deepEqual(
    json.routes?.map(({ kind, parents, state }) => `${kind} ${parents[0].listeners} ${state}`),
    [
      'HTTPRoute web served',
      'GRPCRoute web served',
      'TLSRoute sni served',
      'TCPRoute db served',
      'UDPRoute dns served',
    ],
  );
  assert.match(text, /^web +default\/edge +HTTP +80 +\* +2 +served$/m);
  assert.match(text, /^default\/shop +HTTPRoute +shop\.test +default\/edge \(web\) +default\/web:80 +served$/m);
  assert.doesNotMatch(text, /Ingress/i);
  assert.equal(json.gateways?.[0].line, 1);
});

test('list says why a listener or a route is not served', async () => {
  const { text, json } = await list([
    gateway('edge', [WEB, listener('tls', 'HTTPS', 443, terminating('bad')), listener('db', 'TCP', 5432)]),
    tlsSecretObject('default', 'bad', { cert: 'damaged', key: 'damaged' }),
    gateway('theirs', [WEB], { gatewayClassName: 'other' }),
    gatewayClass('other', 'other.test/controller'),
    route('HTTPRoute', 'both'),
    route('HTTPRoute', 'away', 'theirs'),
    route('HTTPRoute', 'lone', 'elsewhere'),
    route('HTTPRoute', 'team/intruder', 'default/edge'),
    route('TCPRoute', 'first'),
    route('TCPRoute', 'second'),
  ]);
  assert.deepEqual(states(json.gateways), { 'default/edge': 'partial', 'default/theirs': 'foreign' });
  assert.deepEqual(states(json.routes), {
    'default/away': 'foreign',
    'default/both': 'partial',
    'default/lone': 'unknown',
    'team/intruder': 'unserved',
    'default/first': 'served',
    'default/second': 'unserved',
  });
  assert.match(text, /^Gateway default\/edge, listener tls: The Secret default\/bad /m);
  assert.match(text, /^HTTPRoute team\/intruder: .*no listener that allows/m);
  assert.match(text, /^TCPRoute default\/second: The TCPRoute default\/first comes first/m);
});

test("list puts a ListenerSet's listeners under its Gateway", async () => {
  const { json } = await list([
    gateway('edge', [WEB], { allowedListeners: { namespaces: { from: 'Same' } } }),
    listenerSet('extra', 'edge', [listener('web', 'HTTP', 8080)]),
    route('HTTPRoute', 'shop', [parentRef('extra', { kind: 'ListenerSet' })]),
  ]);
  assert.deepEqual(
    json.gateways?.[0].listeners.map(({ listenerSet: set, attachedRoutes }) => [set, attachedRoutes]),
    [
      [undefined, 0],
      ['default/extra', 1],
    ],
  );
  assert.deepEqual(states(json.routes), { 'default/shop': 'served' });
});

test('without Gateways, the JSON of list has no field for them', async () => {
  const { json } = await list([ingressObject({ name: 'shop', host: 'shop.test', service: 'web' })]);
  assert.deepEqual(Object.keys(json), ['cluster', 'notes', 'ingresses']);
});
