import assert from 'node:assert/strict';
import { it } from 'node:test';
import { geoAddress } from '../../../src/answers/explain/addresses.ts';
import { addressDigits } from '../../../src/model/text.ts';
import { annotated, World } from './fixture.ts';

const DEFINITIONS = `
  map $http_x_team $team { default none; red warm; }
  map $uri $listed { include /etc/nginx/list.map; }
  map $upstream_addr $pod { default a; b c; }
  map $uri $long { ~${'a'.repeat(200)} 1; }
  geo $office { 10.0.0.0/8 1; }`;

const using = (annotations: Record<string, string>) => annotated(annotations).settings({ 'http-snippet': DEFINITIONS });

it('a route that uses no map stays one route', () => {
  assert.deepEqual(using({}).routes(), ['/* -> app']);
});

it('a hash key and an auth service follow the map', () => {
  const world = using({ 'upstream-hash-by': '$team', 'auth-url': 'http://$team.test/' });
  const seen = world
    .host()
    .routes.map(({ action, access }) => [action.kind === 'forward' && action.hash?.key, access?.external?.authority]);
  assert.deepEqual(seen, [
    [['warm'], ['warm.test']],
    [['none'], ['none.test']],
  ]);
  assert.deepEqual(world.messages(), []);
});

it('a map that cannot be translated is named, and closes a guard', () => {
  const world = using({ 'auth-url': 'http://gate.test/$listed' });
  assert.deepEqual(world.routes(), ['/* -> 503']);
  assert.match(world.messages().join(), /uses \$listed, whose definition in http-snippet uses a map with "include"/);
});

it('the log says why it cannot have a variable', () => {
  const reasons = {
    $office: /\$office, whose definition in http-snippet needs a geo block/,
    $pod: /\$pod, whose definition in http-snippet uses a variable that Envoy cannot look up/,
    $long: /\$long, whose definition in http-snippet has a regex that is too long for the log/,
  };
  for (const [variable, reason] of Object.entries(reasons)) {
    const world = new World().settings({ 'http-snippet': DEFINITIONS, 'log-format-upstream': `$team ${variable}` });
    assert.equal(world.messages().length, 1);
    assert.match(world.messages().join(), reason);
  }
});

it('explain reads an address as geo does', () => {
  const digits = {
    '10.0.0.1, 10.0.0.2': 'v4:ffffffff',
    '1:2:3:4:5:6:7::': 'v4:ffffffff',
    '0010.0..1': 'v4:0a000001',
    '::FFFF:10.0.0.1': 'v4:0a000001',
    '::10.0.0.1': `v6:${'0'.repeat(24)}0a000001`,
    ':1::2:': `v6:0001${'0'.repeat(20)}00020000`,
  };
  for (const [value, wanted] of Object.entries(digits)) assert.equal(addressDigits(geoAddress(value)), wanted, value);
});
