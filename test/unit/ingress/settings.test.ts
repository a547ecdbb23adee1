import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { cipherList } from '../../../src/ingress/options/ciphers.ts';
import { annotated, World } from './fixture.ts';

describe('a key of the ConfigMap does to every route what the annotation of its name does', () => {
  const VALUES: Record<string, string>[] = [
    { 'proxy-body-size': '8m' },
    { 'proxy-connect-timeout': '9' },
    { 'proxy-send-timeout': '9' },
    { 'proxy-next-upstream-timeout': '9' },
    { 'proxy-buffering': 'on', 'limit-rate': '9' },
    { 'load-balance': 'ewma' },
    { 'upstream-hash-by': '$request_uri', 'upstream-hash-by-subset': 'true' },
    { 'proxy-cookie-path': '/a /b' },
    { 'proxy-redirect-from': 'http://app/', 'proxy-redirect-to': '/' },
    { 'denylist-source-range': '10.0.0.0/8' },
  ];
  for (const values of VALUES) {
    it(Object.keys(values).join(', '), () => {
      const bySetting = annotated({}).settings(values).host();
      assert.deepEqual(bySetting, annotated(values).host());
      assert.notDeepEqual(bySetting, annotated({}).host());
    });
  }
});

it('an Ingress with its own auth-url takes none of the global-auth keys', () => {
  const global = { 'global-auth-url': 'http://global.test/', 'global-auth-method': 'POST' };
  const asked = (annotations: Record<string, string>) => {
    const { url, method } = annotated(annotations).settings(global).host().routes[0]?.access?.external ?? {};
    return `${method} ${url}`;
  };
  assert.equal(asked({ 'auth-method': 'PUT' }), 'POST http://global.test/');
  assert.equal(asked({ 'auth-url': 'http://own.test/' }), 'GET http://own.test/');
});

it("OpenSSL's cipher lists come to the suites that Envoy has", () => {
  assert.deepEqual(cipherList('EECDH+AESGCM:EDH+AESGCM:!aRSA:+AES256'), [
    'ECDHE-ECDSA-AES128-GCM-SHA256',
    'ECDHE-ECDSA-AES256-GCM-SHA384',
  ]);
  assert.throws(() => cipherList('DHE-RSA-AES256-GCM-SHA384'), { message: 'leaves no cipher that Envoy has' });
});

it("a TCP service's attempts follow proxy-stream-next-upstream", () => {
  const attempts = (data: Record<string, string>) =>
    new World({ tcpServicesConfigMap: 'default/tcp' })
      .service('db')
      .configMap('default/tcp', { 5432: 'default/db:80' })
      .settings(data)
      .model.ports.get('tcp-5432').attempts;
  assert.equal(attempts({}), 3);
  assert.equal(attempts({ 'proxy-stream-next-upstream-tries': '0' }), 10);
  assert.equal(attempts({ 'proxy-stream-next-upstream-tries': '5', 'proxy-stream-next-upstream': 'false' }), 1);
});
