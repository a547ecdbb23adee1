// What `check`, `explain`, `diff` and `convert` say of the firewall. They need no build of it.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { loadAll } from 'js-yaml';
import { ask, fileOf } from '../rig/answers.ts';
import { endpointSliceObject, ingressObject, serviceObject } from '../rig/objects.ts';
import { CONFIG_FLAG, settings } from './guards/objects.ts';

const SECRET_RULE = 'SecRuleEngine On\nSecRule REQUEST_HEADERS:X-Key "!@streq s3cret" "id:1,deny"';

const service = { namespace: 'default', name: 'web', portName: 'http', port: 80, targetPort: 8080 };

function filesWith(rules?: string, config = {}): string[] {
  const annotations = {
    'enable-modsecurity': true,
    'enable-owasp-core-rules': true,
    'modsecurity-transaction-id': '$request_id',
    ...(rules && { 'modsecurity-snippet': rules }),
  };
  const ingress = ingressObject({ name: 'shop', host: 'shop.test', tls: 'shop', service: 'web', annotations });
  return [
    fileOf([ingress, serviceObject(service), endpointSliceObject(service, ['192.0.2.9']), settings(config)]),
    CONFIG_FLAG,
  ];
}

it('check names the line of a fault, and what the chart needs', () => {
  const { status, stdout } = ask(['check', ...filesWith(`${SECRET_RULE}\nSecRule ARGZ a id:2`)]);
  assert.equal(status, 1);
  assert.match(stdout.replace(/\s+/g, ' '), /line 3 has "ARGZ", which is no known variable.*Did you mean ARGS\?/);
  assert.match(ask(['check', ...filesWith()]).stdout, /waf\.enabled/);
});

it('explain and diff tell of the rules without showing them', () => {
  const [before, after] = [filesWith(SECRET_RULE), filesWith(SECRET_RULE.replace('s3cret', 's3cret2'))];
  const explained = ask(['explain', 'https://shop.test/', ...before]).stdout;
  assert.match(explained.replace(/\s+/g, ' '), /blocking rules \w+, with the Core Rule Set/);
  const changed = ask(['diff', before[0], ...after]).stdout;
  assert.match(changed, /firewall/);
  assert.doesNotMatch(explained + changed, /s3cret/);
});

it('convert keeps the firewall, or else the route closed', () => {
  const fieldIn = (files: string[]) => {
    const { stdout, stderr } = ask(['convert', ...files]);
    assert.match(stderr, /^shop\.test: identical$/m);
    return loadAll(stdout).find(({ spec }) => spec.firewall).spec.firewall;
  };
  assert.deepEqual(fieldIn(filesWith()), { mode: 'Detect', coreRuleSet: true, transactionID: '%{requestId}' });
  const everywhere = { 'enable-modsecurity': 'true', 'modsecurity-snippet': 'SecRuleRemoveById 920350' };
  assert.match(fieldIn(filesWith(SECRET_RULE, everywhere)).rules, /id:1,.*SecRuleRemoveById 920350/s);
  assert.match(ask(['convert', ...filesWith(SECRET_RULE), '--standard-only']).stderr, /^shop\.test: not convertible$/m);
});
