import assert from 'node:assert/strict';
import { it } from 'node:test';
import type { ClassOptions, ControllerOptions } from '../../../src/ingress/controller-options.ts';
import type { Ingress } from '../../../src/objects/types.ts';
import { World } from './fixture.ts';

const CLASSES = { controllerClass: 'ours', ingressClass: 'public', byName: false, only: false, withoutClass: false };
const LEGACY = 'kubernetes.io/ingress.class';

const INGRESSES: Record<string, Partial<Ingress>> = {
  public: { className: 'public' },
  internal: { className: 'internal' },
  foreign: { className: 'foreign', annotations: { [LEGACY]: 'public' } },
  legacy: { annotations: { [LEGACY]: 'public' } },
  classless: {},
};

function worldWith(
  classes: Partial<ClassOptions>,
  controllers: Record<string, string>,
  more: Partial<ControllerOptions> = {},
) {
  const world = new World({ classes: { ...CLASSES, ...classes }, ...more });
  for (const [name, controller] of Object.entries(controllers)) {
    world.objects.ingressClasses.set(name, { name, controller, isDefault: false });
  }
  for (const [name, own] of Object.entries(INGRESSES)) {
    const ingress = { namespace: 'default', name, created: '', annotations: {}, tls: [], rules: [], ...own };
    world.objects.ingresses.set(`default/${name}`, ingress);
  }
  return world;
}

function served(world: World): string {
  world.graph.settle();
  return [...world.translation.served.values()]
    .map(({ info }) => info.name)
    .sort()
    .join(' ');
}

it('the field decides alone, then the annotation, then the flag', () => {
  const controllers = { public: 'ours', foreign: 'theirs' };
  assert.equal(served(worldWith({}, controllers)), 'legacy public');
  assert.equal(served(worldWith({ withoutClass: true }, controllers)), 'classless legacy public');
});

it("another controller's class of our name is served only by --ingress-class-by-name", () => {
  assert.equal(served(worldWith({}, { public: 'theirs' })), 'legacy');
  assert.equal(served(worldWith({ byName: true }, { public: 'theirs' })), 'legacy public');
});

it('several classes of one controller are served with a warning, unless --ingress-class-only is given', () => {
  const both = worldWith({}, { public: 'ours', internal: 'ours' });
  assert.deepEqual(
    [served(both), both.reasons('IngressClass internal')],
    ['internal legacy public', ['SeveralClasses']],
  );
  const one = worldWith({ only: true }, { public: 'ours', internal: 'ours' });
  assert.deepEqual([served(one), one.reasons()], ['legacy public', []]);
});

it('a class that appears later picks up its Ingresses', () => {
  const world = worldWith({}, {});
  assert.equal(served(world), 'legacy');
  world.objects.ingressClasses.set('public', { name: 'public', controller: 'ours', isDefault: false });
  assert.equal(served(world), 'legacy public');
});

it('without permission to list classes, the name decides', () => {
  const world = worldWith({}, {});
  world.objects.unlisted.set('ingressClasses', 'forbidden');
  assert.equal(served(world), 'legacy public');
});

it('a field and an annotation that disagree are reported', () => {
  assert.deepEqual(worldWith({}, { foreign: 'ours' }).messages(), [
    'The annotation says "public", but spec.ingressClassName says "foreign" and decides.',
  ]);
});

it('only the watched namespaces are served', () => {
  assert.equal(served(worldWith({}, {}, { watchNamespace: 'other' })), '');
  const world = worldWith({}, {}, { selectsNamespace: (labels) => labels.edge === 'yes' });
  assert.equal(served(world), '');
  world.objects.namespaces.set('default', { labels: { edge: 'yes' } });
  assert.equal(served(world), 'legacy');
});

it("a class's parameters name the settings, unless --configmap does", () => {
  const http2 = (configMap?: string) => {
    const world = worldWith({}, {}, { configMap }).configMap('ops/class', { 'use-http2': 'false' });
    const parametersConfigMap = 'ops/class';
    world.objects.ingressClasses.set('public', {
      name: 'public',
      controller: 'ours',
      isDefault: false,
      parametersConfigMap,
    });
    return world.model.ports.get('https').tls.http2;
  };
  assert.deepEqual([http2(), http2('default/settings')], [false, true]);
});
