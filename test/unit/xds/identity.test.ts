import assert from 'node:assert/strict';
import { it } from 'node:test';
import { MAIN_FLEET } from '../../../src/model/fleet.ts';
import { fleetOfPeer, fleetUri, nodeClusterOf } from '../../../src/xds/identity.ts';

const claiming = { nodeCluster: nodeClusterOf('victim/web'), isLocal: true };

it('a certificate decides the fleet, whatever the node says', () => {
  const fleetWith = (subjectaltname?: string) => fleetOfPeer({ ...claiming, certificate: { subjectaltname } });
  assert.equal(fleetWith(`URI:${fleetUri('team/web.v2')}`), 'team/web.v2');
  assert.equal(fleetWith(undefined), MAIN_FLEET);
  assert.equal(fleetWith('DNS:envoy.test'), MAIN_FLEET);
  const uri = `URI:${fleetUri('a/b')}`;
  for (const odd of [`DNS:envoy.test, ${uri}`, `${uri}, URI:${fleetUri('c/d')}`, `URI:${fleetUri('')}`]) {
    assert.equal(fleetWith(odd), undefined, odd);
  }
});

it("without TLS, the node's word counts only where ADS is local", () => {
  assert.equal(fleetOfPeer(claiming), 'victim/web');
  assert.equal(fleetOfPeer({ ...claiming, isLocal: false }), MAIN_FLEET);
});
