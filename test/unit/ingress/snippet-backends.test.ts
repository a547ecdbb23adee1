// Where a snippet may send requests, and which guards they meet on the way.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { annotated } from './fixture.ts';

const location = (text: string, others = {}) => annotated({ 'server-snippet': `location /x { ${text} }`, ...others });
const BALANCE = 'proxy_pass http://upstream_balancer;';

describe('proxy_pass', () => {
  it('leads to a URL, and sends its name only if asked to', () => {
    const tlsOf = (more: string) =>
      location(`proxy_pass https://files.example.test; ${more}`).forward().shares[0]?.backend.settings.tls;
    assert.deepEqual([tlsOf(''), tlsOf('proxy_ssl_server_name on;')], [{}, { serverName: 'files.example.test' }]);
  });

  for (const url of [
    'http://127.0.0.1:8080',
    'http://localhost',
    'http://files.example.test:9901',
    'http://$http_x_to',
    'http://files.test$arg_more',
    'http://unix:/run/app.sock',
  ]) {
    it(`closes its location for ${url}`, () => {
      assert.deepEqual(location(`proxy_pass ${url};`).routes(), ['/x* -> 503', '/* -> app']);
    });
  }

  it('to the balancer serves the Service that is named, without its annotations', () => {
    const world = location(`set $proxy_upstream_name default-app-80; ${BALANCE}`, { 'auth-url': 'http://gate.test/' });
    assert.deepEqual(world.routes(), ['/x* -> app', '/* [ask http://gate.test/] -> app']);
  });

  it('to the balancer leads nowhere without a name, as in ingress-nginx', () => {
    const world = location(`deny 10.0.0.1; ${BALANCE}`);
    assert.deepEqual([world.routes()[0], world.reasons()], ['/x* [deny 10.0.0.1/32] -> 502', ['SuspiciousPath']]);
  });

  it("cannot name another namespace's Service", () => {
    const world = location(`set $proxy_upstream_name team-db-80; ${BALANCE}`)
      .service('db', ['10.0.0.2'], 'team')
      .ingress({ name: 'db', namespace: 'team', service: 'db', paths: ['/db'] });
    assert.ok(world.routes().includes('/x* -> 503'));
  });

  it('does not take the requests that nginx gives to a guarded rule', () => {
    const annotations = {
      'server-snippet': 'location /x { deny 10.0.0.1; proxy_pass http://b.test; }',
      'auth-url': 'http://gate.test/',
    };
    assert.equal(annotated(annotations, { paths: ['/x'] }).routes()[0], '/x [ask http://gate.test/] -> app');
    assert.equal(
      annotated({ ...annotations, 'use-regex': true }, { paths: ['/x'] }).routes()[0],
      '~^/x [ask http://gate.test/] -> app',
    );
  });

  it("in an if keeps the Ingress's guards", () => {
    const world = annotated({
      'configuration-snippet': 'if ($arg_beta = 1) { proxy_pass http://beta.test; }',
      'auth-url': 'http://gate.test/',
    });
    assert.equal(world.routes()[0], '/* if queryParameter:beta=1 [ask http://gate.test/] -> beta.test:80');
  });
});

it('$proxy_upstream_name chooses among the Services of the host', () => {
  const world = annotated({ 'configuration-snippet': 'if ($arg_v = 2) { set $proxy_upstream_name default-next-80; }' })
    .service('next')
    .ingress({ name: 'next', service: 'next', paths: ['/next'] });
  assert.deepEqual(world.routes().slice(1), ['/* if queryParameter:v=2 -> next', '/* -> app']);
});

it("auth_request off opens a nested location, but lets no client forge the service's headers", () => {
  const world = annotated({
    'configuration-snippet': 'location /open { auth_request off; proxy_pass http://open.test; }',
    'auth-url': 'http://gate.test/',
    'auth-response-headers': 'x-user',
  });
  assert.deepEqual(world.routes(), ['/* if path~^/open -> open.test:80', '/* [ask http://gate.test/] -> app']);
  assert.equal(world.forward().requestHeaders[0]?.name, 'x-user');
});

it('try_files closes where it leads from one guard to another', () => {
  const world = location('deny 10.0.0.1; try_files /none /app;', { 'auth-url': 'http://gate.test/' });
  assert.deepEqual([world.routes()[0], world.reasons()], ['/x* [deny 10.0.0.1/32] -> 503', ['RoutesClosed']]);
});

it('a second rewrite meets the guards of the path that it leads to', () => {
  const world = annotated({ 'configuration-snippet': 'rewrite ^/a$ /b last; rewrite ^/b$ /private last;' });
  world.ingress({ name: 'private', paths: ['/private'], annotations: { 'denylist-source-range': '::/0' } });
  assert.equal(world.routes()[1], '/* if path~^/a$ [deny ::/0] -> app /private');
});

describe('a variable that cannot be worked out closes the test that uses it', () => {
  const HTTP = 'map $http_a $a { include /etc/list; } map $b $b { default 1; } split_clients $remote_addr $c { * 1; }';
  for (const text of [
    'if ($a) { return 403; }',
    'if ($b) { return 403; }',
    'if ($c) { return 403; }',
    'set $sum ""; set_md5 $sum $uri; if ($sum) { return 403; }',
    'if ($uri ~ /x(?!y)(.)) { return 302 /$1; }',
  ]) {
    it(text, () => {
      const world = annotated({ 'configuration-snippet': text }).settings({ 'http-snippet': HTTP });
      assert.deepEqual(world.routes(), ['/* -> 503']);
    });
  }
});

it('a long map makes few routes', () => {
  const bots = Array.from({ length: 500 }, (_, at) => `~*bot-number-${at} 1;`).join('\n');
  const world = annotated({ 'configuration-snippet': 'if ($bot) { return 403; }' });
  world.settings({ 'http-snippet': `map $http_user_agent $bot { ${bots} }` });
  assert.deepEqual([world.routes().length, world.problems()], [5, []]);
});
