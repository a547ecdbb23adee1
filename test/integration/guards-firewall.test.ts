// A RoutePolicy's firewall in the matrix of guards. guards.test.ts has that of the annotations.
import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { FilePortico } from '../rig/files.ts';
import { freePorts } from '../rig/loopback.ts';
import { lackingFirewall } from '../rig/tools.ts';
import { until } from '../rig/wait.ts';
import {
  APIS,
  assertGuardedInEveryWay,
  type Clients,
  guardedByPolicies,
  HOSTS,
  pathOf,
  senderBy,
} from './guards/policies.ts';
import { startWitness } from './guards/world.ts';

const [app, open, ports] = await Promise.all([startWitness('app'), startWitness('open'), freePorts('http', 'https')]);
after(() => Promise.all([app.close(), open.close()]));

// The second rule runs only once a body has ended, or it is known that none comes.
const rules = `SecRule &REQUEST_HEADERS:X-Token "@eq 0" "id:1,phase:1,deny,nolog"
  SecRule REQUEST_HEADERS:X-Token "@streq forged" "id:2,phase:2,deny,status:406,nolog"`;
const CLIENTS: Clients = [[{ 'x-token': 'valid' }], [{}, 403], [{ 'x-token': 'forged' }, 406]];

describe("a policy's firewall", { skip: lackingFirewall() }, () => {
  let portico: FilePortico;
  before(async () => {
    const guarded = guardedByPolicies({ firewall: { firewall: { mode: 'Block', rules } } }, ports);
    portico = await FilePortico.start({ 'all.yaml': [...app.objects, ...open.objects, ...guarded] });
    const url = `http://${HOSTS.exact}${pathOf('firewall')}`;
    await until(30_000, async () => assert.equal((await portico.send({ url })).status, 403));
  });
  // A request can come before the firewall listens.
  after(() => portico.stop(/firewall has given no verdict/));

  for (const api of APIS) {
    it(`holds on ${api}`, () => assertGuardedInEveryWay(api, senderBy(api, portico, ports), 'firewall', () => CLIENTS));
  }

  it('has let no part of a refused request reach the backend', () => {
    assert.deepEqual([...new Set(app.seen.map(({ headers }) => headers['x-token']))], ['valid']);
  });
});
