import assert from 'node:assert/strict';
import { it } from 'node:test';
import { annotated, CONTROLLER } from './fixture.ts';

const TO_HTTPS = 'https://$host$request_uri';

function outcomeOf(snippet: string) {
  const world = annotated({}).settings({ 'http-snippet': snippet });
  const redirects = [...world.model.ports.values()].filter((port) => port.kind === 'redirect');
  return {
    ports: redirects.map(({ bind, status, proxyProtocol }) => ({ port: bind, status, proxyProtocol })),
    reasons: world.reasons(),
  };
}

it('a server block that only redirects to HTTPS opens its port', () => {
  const listens = 'listen 2443 proxy_protocol; listen [::]:2443 proxy_protocol;';
  assert.deepEqual(outcomeOf(`server { ${listens} return 301 ${TO_HTTPS}; }`), {
    ports: [{ port: 2443, status: 301, proxyProtocol: true }],
    reasons: [],
  });
});

it('any other server block opens nothing, and is reported', () => {
  const blocks = [
    `listen ${CONTROLLER.httpPort}; return 308 ${TO_HTTPS};`,
    `listen 70000; return 308 ${TO_HTTPS};`,
    `listen 127.0.0.1:2443; return 308 ${TO_HTTPS};`,
    `listen 2443 ssl; return 308 ${TO_HTTPS};`,
    `listen 2443; deny all; return 308 ${TO_HTTPS};`,
    'listen 2443; return 308 https://example.com;',
  ];
  for (const block of blocks) {
    assert.deepEqual(outcomeOf(`server { ${block} }`), { ports: [], reasons: ['Unsupported'] }, block);
  }
});
