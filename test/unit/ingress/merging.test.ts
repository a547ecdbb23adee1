import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { authority } from '../../rig/certificates.ts';
import { annotated, World } from './fixture.ts';

const shop = () => new World().service('app').service('other').service('next', ['10.0.0.2']);

describe('paths', () => {
  it('go exact first, then longest first, and end in a 404', () => {
    const paths = [
      '/a',
      { path: '/a/b', type: 'ImplementationSpecific' },
      { path: '/a', type: 'Exact', service: 'other' },
    ];
    assert.deepEqual(shop().ingress({ paths }).routes(), ['=/a -> other', '/a/b -> app', '/a -> app', '/* -> 404']);
  });

  it('with a final slash redirect, unless the ConfigMap asks for the specification', () => {
    const world = shop().ingress({ paths: ['/a/'] });
    assert.deepEqual(world.routes(), ['=/a -> 301 {scheme}://a.test/a/{queryMark}{query}', '/a/* -> app', '/* -> 404']);
    assert.deepEqual(world.settings({ 'trailing-slash-redirect': 'false' }).routes(), ['/a -> app', '/* -> 404']);
  });

  it('all become regexes once one Ingress of the host rewrites', () => {
    const world = shop()
      .ingress({ name: 'plain', paths: [{ path: '/z', type: 'Exact' }], service: 'other' })
      .ingress({ paths: ['/api(/|$)(.*)'], annotations: { 'rewrite-target': '/$2' } });
    assert.deepEqual(world.routes(), ['~^/api(/|$)(.*) -> app /{$2}', '~^/z -> other', '/* -> 404']);
  });

  it('carry a look-ahead as a condition', () => {
    assert.equal(
      annotated({ 'use-regex': true }, { paths: ['/(?!api)'] }).routes()[0],
      '~^/ if path!~^/(?:api) -> app',
    );
  });
});

describe('Ingresses of one host', () => {
  it('leave a path to the oldest, and the loser keeps its others', () => {
    const world = shop()
      .ingress({ name: 'old', paths: ['/a'] })
      .ingress({ name: 'new', paths: ['/a', '/b'], service: 'other' });
    assert.deepEqual(world.routes(), ['/a -> app', '/b -> other', '/* -> 404']);
    assert.deepEqual(world.messages('Ingress default/new'), [
      'host "a.test" and path "/a" is already defined in ingress default/old, which keeps it.',
    ]);
    world.objects.ingresses.set('default/old', undefined);
    assert.deepEqual([world.routes()[0], world.problems()], ['/a -> other', []]);
  });

  it("give unmatched paths the oldest one's guards and default backend", () => {
    const world = shop()
      .ingress({ paths: ['/a'], defaultBackend: 'next', annotations: { 'denylist-source-range': '10.0.0.0/8' } })
      .ingress({ name: 'new', paths: ['/b'] });
    assert.deepEqual(world.routes(), ['/a [deny 10.0.0.0/8] -> app', '/b -> app', '/* [deny 10.0.0.0/8] -> next']);
  });

  it('are all redirected to HTTPS by the tls section of one, except for an ACME challenge', () => {
    const world = shop()
      .ingress({ tls: 'cert' })
      .ingress({ name: 'solver', paths: ['/.well-known/acme-challenge/x'] });
    const redirect = '/* if scheme=http -> 308 https://{publicHost}{trimmedUri}';
    assert.deepEqual(world.routes(), ['/.well-known/acme-challenge/x -> app', redirect, '/* -> app']);
  });
});

describe('hosts', () => {
  it('without a name lose their / to an Ingress that has only a default backend', () => {
    const world = shop()
      .ingress({ host: undefined })
      .ingress({ name: 'last', host: undefined, defaultBackend: 'other' });
    assert.deepEqual(world.routes('_'), ['=/healthz -> 200', '/* -> other']);
  });

  it('in a rule beat an alias, which beats a www twin', () => {
    const world = shop().ingress({ annotations: { 'from-to-www-redirect': true } });
    assert.deepEqual(world.routes('www.a.test'), ['/* -> 308 {scheme}://a.test{trimmedUri}']);
    world.ingress({ name: 'alias', host: 'b.test', service: 'other', annotations: { 'server-alias': 'www.a.test' } });
    assert.deepEqual(world.routes('www.a.test'), ['/* -> other']);
    assert.deepEqual(world.ingress({ name: 'rule', host: 'www.a.test', service: 'next' }).routes('www.a.test'), [
      '/* -> next',
    ]);
  });

  it("with pattern aliases are tried in nginx's order, before the catch-all", () => {
    assert.deepEqual(annotated({ 'server-alias': '~^x{1,2}$,shop.*, *.b.test' }).routes('_').slice(0, 4), [
      '/* if host~\\.b\\.test$ -> app',
      '/* if host~^shop\\. -> app',
      '/* if host~^x{1,2}$ -> app',
      '=/healthz -> 200',
    ]);
  });
});

describe('a canary', () => {
  const canary = (annotations = {}) => ({
    name: 'canary',
    service: 'next',
    annotations: { canary: true, 'canary-weight': 20, ...annotations },
  });

  it('is chosen by header, then cookie, then weight', () => {
    const world = shop()
      .ingress()
      .ingress(canary({ 'canary-by-header': 'X-Try', 'canary-by-header-value': 'yes', 'canary-by-cookie': 'try' }));
    assert.deepEqual(world.routes(), [
      '/* if header:x-try=yes -> next',
      '/* if cookie:try=always -> next',
      '/* if cookie:try=never -> app',
      '/* -> app:80 next:20',
    ]);
  });

  it('leaves requests with its header to the main backend while its pattern is unusable', () => {
    const world = shop()
      .ingress()
      .ingress(canary({ 'canary-by-header': 'Try', 'canary-by-header-pattern': '(' }));
    assert.deepEqual(
      [world.routes().map((route) => route.split(' -> ')[1]), world.reasons()],
      [['app', 'app:80 next:20'], ['InvalidValue']],
    );
  });

  it('takes a dash for an underscore in the name of its header', () => {
    const world = shop()
      .ingress()
      .ingress(canary({ 'canary-by-header': 'x_try', 'canary-by-header-value': 'yes' }));
    assert.deepEqual(world.routes().slice(0, 2), ['/* if header:x_try=yes -> next', '/* if header:x-try=yes -> next']);
  });

  it("runs under the main Ingress's guards, even if it is older", () => {
    const world = shop()
      .ingress(canary())
      .ingress({ annotations: { 'auth-url': 'http://gate.test/' } });
    assert.deepEqual(world.routes(), ['/* [ask http://gate.test/] -> app:80 next:20']);
  });

  it('without pods gets nothing, and does not stand in for a main backend without pods', () => {
    assert.deepEqual(shop().service('next', []).ingress().ingress(canary()).routes(), ['/* -> app']);
    assert.deepEqual(shop().service('app', []).ingress().ingress(canary()).routes(), ['/* -> 503']);
  });

  it('alone creates no host', () => {
    const world = shop().ingress(canary());
    assert.deepEqual([world.model.hosts.get('a.test'), world.reasons()], [undefined, ['OrphanCanary']]);
  });

  it('in another namespace needs allow-cross-namespace-resources', () => {
    const world = shop()
      .service('next', ['10.0.0.3'], 'team')
      .ingress()
      .ingress({ ...canary(), namespace: 'team' });
    assert.deepEqual([world.routes(), world.reasons()], [['/* -> app'], ['OrphanCanary']]);
    assert.deepEqual(world.settings({ 'allow-cross-namespace-resources': 'true' }).routes(), [
      '/* -> app:80 team-next:20',
    ]);
  });

  it('loses to an older one', () => {
    const world = shop()
      .ingress()
      .ingress(canary())
      .ingress({ ...canary(), name: 'second', service: 'other' });
    assert.deepEqual(
      [world.routes(), world.reasons('Ingress default/second')],
      [['/* -> app:80 next:20'], ['Conflict']],
    );
  });

  it('splits every route to its main backend, and warns each other Ingress', () => {
    const world = shop()
      .ingress({ paths: ['/', '/a'] })
      .ingress({ name: 'bystander', host: 'b.test' })
      .ingress({ ...canary(), paths: ['/', '/a'] });
    assert.deepEqual(world.routes('b.test'), ['/* -> app:80 next:20']);
    assert.deepEqual(
      world.problems().map(({ object, reason }) => [object.key, reason]),
      [['default/bystander', 'ReachedByCanary']],
    );
    world.ingress({ ...canary(), name: 'second', host: 'b.test' });
    assert.deepEqual(world.reasons(), []);
    world.ingress({ ...canary({ 'canary-weight': 50 }), name: 'second', host: 'b.test' });
    assert.deepEqual([world.routes('b.test'), world.reasons()], [['/* -> app:80 next:20'], ['Overridden']]);
  });

  describe('whose Service port also serves an ordinary rule', () => {
    const lab = (port: string | number = 80) =>
      shop().ingress({
        name: 'lab',
        host: 'lab.test',
        paths: ['/', { path: '/next', service: 'next', port }, { path: '/other', service: 'other' }],
      });

    it('splits only its own routes, under their aliases too, however the port is named', () => {
      for (const port of [80, 'http']) {
        const world = lab(port)
          .ingress({ paths: ['/', '/a', '/b'], annotations: { 'server-alias': 'alias.test' } })
          .ingress({ ...canary(), paths: ['/a', '/b'] });
        const split = world.routes().map((route) => route.endsWith('-> app:80 next:20'));
        assert.deepEqual(split, [true, true, false]);
        assert.deepEqual(world.routes('alias.test'), world.routes());
        assert.deepEqual([world.routes('lab.test').at(-1), world.reasons()], ['/* -> app', []]);
      }
    });

    it('works beside others of the same main backend, and loses only to an older one on its route', () => {
      const world = lab()
        .ingress({ hosts: ['a.test', 'b.test'], host: undefined })
        .ingress(canary())
        .ingress({ ...canary({ 'canary-weight': 50 }), name: 'second', host: 'b.test', service: 'other' })
        .ingress({ ...canary(), name: 'third', host: 'b.test' });
      assert.deepEqual([world.routes(), world.routes('b.test')], [['/* -> app:80 next:20'], ['/* -> app:50 other:50']]);
      assert.deepEqual([world.reasons(), world.reasons('Ingress default/third')], [['Conflict'], ['Conflict']]);
    });

    it('keeps its route from a wide canary, and widens when the ordinary rule goes', () => {
      const world = lab().service('wide').ingress().ingress(canary());
      world.ingress({ ...canary(), name: 'wide', host: 'lab.test', service: 'wide' });
      assert.deepEqual([world.routes(), world.reasons()], [['/* -> app:80 next:20'], []]);
      world.objects.ingresses.set('default/wide', undefined);
      world.ingress({ name: 'lab', host: 'lab.test' });
      assert.deepEqual([world.routes('lab.test'), world.reasons()], [['/* -> app:80 next:20'], ['ReachedByCanary']]);
    });
  });
});

describe('backends', () => {
  it('are shared by every way of naming a port, and split by settings that differ', () => {
    const world = shop().ingress({ paths: ['/a', { path: '/b', port: 'http' }, { path: '/c', port: 8080 }] });
    assert.deepEqual([...world.model.endpoints.entries()], [['default/app:80', [{ address: '10.0.0.1', port: 8080 }]]]);
    world.ingress({ name: 'grpc', paths: ['/d'], annotations: { 'backend-protocol': 'GRPC' } });
    assert.deepEqual(
      [...world.model.backends.values()].map(({ settings }) => settings.protocol),
      ['http1', 'http2'],
    );
  });

  it("find the port of a slice that lacks the Service port's name", () => {
    const portsOf = (servicePort: object, ports: object[]) => {
      const metadata = { name: 'app', labels: { 'kubernetes.io/service-name': 'app' } };
      const world = new World().ingress().apply(
        { apiVersion: 'v1', kind: 'Service', metadata, spec: { ports: [{ port: 80, ...servicePort }] } },
        {
          apiVersion: 'discovery.k8s.io/v1',
          kind: 'EndpointSlice',
          metadata,
          ports,
          endpoints: [{ addresses: ['10.0.0.1'] }],
        },
      );
      return world.model.endpoints.get('default/app:80')?.map(({ port }) => port);
    };
    const named = { name: 'http', targetPort: 8080 };
    assert.deepEqual(portsOf({ targetPort: 8080 }, [{ name: 'web', port: 9000 }]), [9000]);
    assert.deepEqual(portsOf(named, [{ name: 'web', port: 9000 }]), [8080]);
    assert.deepEqual(portsOf(named, []), [8080]);
    assert.deepEqual(portsOf({ name: 'http' }, []), [80]);
    assert.deepEqual(
      portsOf(named, [
        { name: 'web', port: 9000 },
        { name: 'http', port: 9001 },
      ]),
      [9001],
    );
    assert.deepEqual(portsOf(named, [{ name: 'web', port: 9000, protocol: 'UDP' }]), []);
    assert.deepEqual(portsOf({ name: 'http', targetPort: 'http' }, [{ name: 'web', port: 9000 }]), []);
  });

  it("leave out a cluster's endpoints that are names", () => {
    const { endpoints } = new World().service('app', ['pod.test', '10.0.0.1']).ingress().model;
    assert.deepEqual(endpoints.get('default/app:80'), [{ address: '10.0.0.1', port: 8080 }]);
  });
});

it('proxy-ssl-verify asks nothing of a backend that speaks plain HTTP', () => {
  const annotations = { 'proxy-ssl-secret': 'ca', 'proxy-ssl-verify': 'on' };
  const world = shop()
    .secret('default/ca', { 'ca.crt': authority('pods').cert })
    .ingress({ annotations });
  assert.deepEqual([world.routes(), world.reasons()], [['/* -> app'], []]);
});
