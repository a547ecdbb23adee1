import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { annotated, type World } from './fixture.ts';

const NEIGHBOUR = { name: 'neighbour', namespace: 'other', paths: ['/other'] };

const withNeighbour = (world: World): World => world.service('app', undefined, 'other').ingress(NEIGHBOUR);

/** The last word of each problem's field: an annotation's name, or `service`. */
function fieldsOf(world: World): string[] {
  return world
    .problems('Ingress default/web')
    .map(({ field }) => field.replace(/.*[/.]|\]$/g, ''))
    .sort();
}

describe("an Ingress that another's fault closes is told who and what, but no value", () => {
  const CAUSES: Record<string, [World, string]> = {
    'a server-snippet': [
      annotated({ 'server-snippet': 'private_directive hunter2;' }),
      'Its host is closed with 503, because of a fault in server-snippet of the Ingress default/web.',
    ],
    'a client CA': [
      annotated({ 'auth-tls-secret': 'hunter2' }),
      'Its host is closed with 403, because of a fault in auth-tls-secret of the Ingress default/web.',
    ],
    'a guard in the ConfigMap': [
      annotated({}).settings({ 'global-auth-url': 'hunter2' }),
      'Its requests get 503, because of a fault in global-auth-url of the ConfigMap default/settings.',
    ],
    'a guard for every host': [
      annotated({}).settings({ 'block-user-agents': '~(hunter2' }),
      'Its host is closed with 503, because of a fault in block-user-agents of the ConfigMap default/settings.',
    ],
    'a guarded regex that cannot be run': [
      annotated({ 'use-regex': true, 'whitelist-source-range': '10.0.0.0/8' }, { paths: ['/(hunter2)\\1'] }),
      'Some of its paths get 503, because of a fault in a path of the Ingress default/web.',
    ],
  };
  for (const [name, [world, message]] of Object.entries(CAUSES)) {
    it(name, () => assert.deepEqual(withNeighbour(world).messages('Ingress other/neighbour'), [message]));
  }

  it('a Secret for TLS to the pods that it inherits', () => {
    const world = annotated({ 'proxy-ssl-secret': 'absent' });
    world.ingress({ name: 'heir', paths: ['/heir'], annotations: { 'backend-protocol': 'HTTPS' } });
    assert.match(world.messages('Ingress default/heir').join(), /proxy-ssl-secret of the Ingress default\/web/);
  });

  it('the main Ingress of a canary, until it is mended', () => {
    const world = annotated({ 'auth-url': 'nonsense' }).service('next');
    world.ingress({ name: 'canary', service: 'next', annotations: { canary: true } });
    assert.match(world.messages('Ingress default/canary').join(), /main route is closed.*the Ingress default\/web/);
    assert.deepEqual(world.ingress({ annotations: {} }).messages(), []);
  });

  it('and a neighbour that is still served is told nothing', () => {
    assert.deepEqual(withNeighbour(annotated({ 'auth-url': 'nonsense' })).messages('Ingress other/neighbour'), []);
  });
});

describe('a closed Ingress shows all its faults at once', () => {
  const FAULTS = {
    'auth-type': 'basic',
    'auth-secret': 'absent',
    'auth-url': 'http://auth.test:9901/',
    'auth-proxy-set-headers': 'absent',
    'custom-headers': 'absent',
    'proxy-ssl-secret': 'absent',
    'upstream-vhost': '$no_such_variable',
  };
  const FIELDS = Object.keys(FAULTS).filter((name) => name !== 'auth-type');

  for (const [name, value] of [
    ['whitelist-source-range', 'nonsense'],
    ['auth-tls-secret', 'absent'],
    ['server-snippet', 'strange_directive;'],
  ] as const) {
    it(`behind a faulty ${name}`, () => {
      const world = annotated({ ...FAULTS, [name]: value });
      assert.deepEqual(fieldsOf(world), [...FIELDS, name].sort());
      assert.ok(world.host().routes.every(({ action }) => action.kind === 'reply'));
    });
  }

  it('with its missing Service, and each directive that cannot be translated', () => {
    const world = annotated({ 'configuration-snippet': 'first_one;\nsecond_one;' }, { service: 'absent' });
    assert.deepEqual(fieldsOf(world), ['configuration-snippet', 'configuration-snippet', 'service']);
  });

  it('but not those that only follow from another', () => {
    assert.deepEqual(fieldsOf(annotated({ 'auth-type': 'basic', 'auth-secret': 'Not A Name' })), ['auth-secret']);
    const verifying = { 'proxy-ssl-secret': 'absent', 'proxy-ssl-verify': 'on', 'backend-protocol': 'HTTPS' };
    assert.deepEqual(fieldsOf(annotated(verifying)), ['proxy-ssl-secret']);
  });
});
