import assert from 'node:assert/strict';
import { it } from 'node:test';
import { ANNOTATIONS, SETTINGS } from '../../../src/ingress/catalog.ts';
import { given, ValuesBuilder } from '../../../src/ingress/options/values.ts';

function parsed(name: string, text: string): [value: unknown, reasons: string[]] {
  const option = ANNOTATIONS.get(name) ?? SETTINGS.get(name);
  assert.ok(option);
  const builder = new ValuesBuilder({ kind: 'Ingress', key: 'default/web' }, option.annotation && 'prefix');
  builder.add(option, text);
  return [given(builder.values, option), builder.problems.map(({ reason }) => reason)];
}

const LISTS = [
  ['cors-allow-origin', 'https://a.test', 'bare.test:8080,'],
  ['custom-http-errors', '404, 503', '200,'],
  ['proxy-next-upstream', 'error http_502', 'http_418 '],
  ['server-alias', 'b.test, *.c.test', 'http://d.test,'],
  ['limit-allowlist', '10.0.0.0/8', '10.0.0.256,'],
  ['auth-cache-duration', '200 10m', '401,'],
  ['proxy-ssl-protocols', 'TLSv1.3', 'TLSv1.4 '],
  ['ssl-protocols', 'TLSv1.3', 'TLSv1.4 '],
  ['gzip-types', 'text/css', 'json '],
  ['brotli-types', 'text/css', 'json '],
  ['hide-headers', 'X-Powered-By', 'X Y,'],
  ['global-allowed-response-headers', 'X-Team', 'X Y,'],
  ['skip-access-log-urls', '/ping', '/a\nb,'],
] as const;

it('leaves a faulty item out of a list, keeps the others, and says so', () => {
  for (const [name, sound, faulty] of LISTS) {
    assert.deepEqual(parsed(name, faulty.repeat(12) + sound), [parsed(name, sound)[0], ['SkippedItem']], name);
  }
});

it('refuses a list with no sound item, and a guard with any faulty one', () => {
  assert.deepEqual(parsed('cors-allow-origin', 'a.test, b.test'), [[], ['InvalidValue']]);
  for (const name of ['allowlist-source-range', 'denylist-source-range', 'block-cidrs']) {
    assert.deepEqual(parsed(name, '10.0.0.0/8, 10.0.0.256'), [undefined, ['InvalidValue']], name);
  }
});
