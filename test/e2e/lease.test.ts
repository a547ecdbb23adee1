import assert from 'node:assert/strict';
import { after, before, type TestContext, test } from 'node:test';
import type { V1Lease } from '@kubernetes/client-node';
import { LeaderElection } from '../../src/write-back/lease.ts';
import { apply, get } from '../rig/api.ts';
import { type Cluster, startCluster } from '../rig/cluster.ts';
import { eventually, newAccount, recordingLog, relayedClient } from './kubernetes/fixture.ts';

let cluster: Cluster;
before(async () => {
  cluster = await startCluster();
});
after(() => Promise.all([cluster.apiServer.stop('SIGKILL'), cluster.etcd.stop('SIGKILL')]));

const lease = (name: string) => ({ apiVersion: 'coordination.k8s.io/v1', kind: 'Lease', metadata: { name } });
const specOf = async (name: string) => (await get<V1Lease>(lease(name))).spec;

/** Candidates for one Lease, with one history of who led and followed. */
function election(t: TestContext, name: string) {
  const history: string[] = [];
  const join = async (identity: string, token?: string) => {
    const { client, relay } = await relayedClient(t, token);
    const { log, logged } = recordingLog();
    const candidate = new LeaderElection({
      client,
      log,
      namespace: 'default',
      name,
      identity,
      ttlSeconds: 3,
      onLead: () => history.push(`${identity} leads`),
      onFollow: () => history.push(`${identity} follows`),
    });
    t.after(() => candidate.stop());
    candidate.start();
    return { candidate, relay, logged, leads: () => eventually(() => assert.equal(candidate.isLeader, true)) };
  };
  return { history, join };
}

test('one of several leads for as long as it renews', async (t) => {
  const { history, join } = election(t, 'steady');
  await Promise.all(['a', 'b', 'c'].map((identity) => join(identity)));
  await eventually(async () => {
    const spec = await specOf('steady');
    assert.ok(
      Date.parse(String(spec?.renewTime)) - Date.parse(String(spec?.acquireTime)) > 3500,
      'not yet past the TTL',
    );
  });
  assert.deepEqual(history, [`${(await specOf('steady'))?.holderIdentity} leads`]);
});

test('a leader that is cut off steps down before another takes over', async (t) => {
  const { history, join } = election(t, 'cut');
  const a = await join('a');
  await a.leads();
  const b = await join('b');
  a.relay.cut();
  await b.leads();
  assert.deepEqual(history, ['a leads', 'a follows', 'b leads']);
  assert.equal((await specOf('cut'))?.leaseTransitions, 1);
  a.relay.mend();
  await b.candidate.stop();
  await a.leads();
});

test('stopping frees the Lease, but only if it is ours', async (t) => {
  const { history, join } = election(t, 'released');
  const a = await join('a');
  await a.leads();
  await (await join('b')).candidate.stop();
  assert.equal((await specOf('released'))?.holderIdentity, 'a');
  await a.candidate.stop();
  assert.equal((await specOf('released'))?.holderIdentity, '');
  assert.deepEqual(history, ['a leads', 'a follows']);
});

test("a dead holder's clock does not matter", async (t) => {
  const spec = { holderIdentity: 'dead', leaseDurationSeconds: 1, renewTime: '2999-01-01T00:00:00.000000Z' };
  await apply({ ...lease('skewed'), spec });
  await (await election(t, 'skewed').join('a')).leads();
  assert.equal((await specOf('skewed'))?.holderIdentity, 'a');
});

test('a missing permission is explained, and may be granted later', async (t) => {
  const account = await newAccount('default');
  const a = await election(t, 'forbidden').join('a', account.token);
  await eventually(() => assert.match(a.logged(), /Cannot use the Lease default\/forbidden.* Grant that permission/));
  await account.grant(['leases'], ['get', 'create', 'update']);
  await a.leads();
});
