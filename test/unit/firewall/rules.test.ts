import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { it } from 'node:test';
import { CORE_RULES_VERSION } from '../../../src/firewall/core-rule-ids.ts';
import { programOf } from '../../../src/firewall/program.ts';
import { readRulesSource } from '../../../src/firewall/source.ts';

const programIn = (...texts: string[]) => programOf(texts.map(readRulesSource));

/** Without the two settings that every program ends with. */
const linesOf = (...texts: string[]): string[] =>
  programIn(...texts)
    .ruleSet.rules.split('\n')
    .slice(0, -2);

const findingsIn = (...texts: string[]): string[] =>
  programIn(...texts)
    .findings.flat()
    .map(({ kind, line, clause }) => `${kind} ${line} ${clause}`);

const ROOT = '/etc/nginx/owasp-modsecurity-crs';

it('rules are read as people write and save them', () => {
  const plain = ['SecRule ARGS:q|!ARGS:/^a\\sb/ "!@rx a\\"b" "id:1,phase:2,deny,msg:\'It\\\'s %{TX.0}, too\'"'];
  const written = [
    '\uFEFF# A comment, "with quotes',
    '#SecRule ARGS "@rx old" \\',
    '  "id:2,deny"',
    'secrule "args:q,!ARGS:\'/^a b/\'" \\',
    '  "! a\\"b" "ID:\'1\', phase:request,\\',
    "     deny,auditlog,msg:'It\\'s %{tx:0}, too'\" # why",
  ];
  assert.deepEqual(linesOf(written.join('\r\n')), plain);
  assert.deepEqual(linesOf('SecMarker a SecMarker "b"'), ['SecMarker a', 'SecMarker b']);
});

it('a rule without a phase runs in the first that has what it tests', () => {
  const phases = ['REQUEST_URI', 'ARGS_GET', 'ARGS'].map(
    (target) => linesOf(`SecRule ${target} a id:1`)[0].match(/phase:(.)/)[1],
  );
  assert.deepEqual(phases, ['1', '1', '2']);
});

it("the files of ingress-nginx's image are built in, and each is included once", () => {
  const whole = linesOf(`Include ${ROOT}/nginx-modsecurity.conf`);
  assert.equal(whole.at(-1), 'Include @owasp_crs/*.conf');
  assert.deepEqual(
    linesOf(`Include ${ROOT}/crs-setup.conf\nInclude "${ROOT}/rules/*.conf"`, `Include ${ROOT}/nginx-modsecurity.conf`),
    whole,
  );
  assert.deepEqual(linesOf(`Include ${ROOT}/rules/REQUEST-941*`), [
    'Include @owasp_crs/REQUEST-941-APPLICATION-ATTACK-XSS.conf',
  ]);
});

it('of a setting, the last in a text wins, and the first text that has it', () => {
  const recommended = 'Include /etc/nginx/modsecurity/modsecurity.conf';
  const blocks = (...texts: string[]): boolean => programIn(...texts).ruleSet.blocks;
  assert.deepEqual(
    [blocks(`${recommended}\nSecRuleEngine On`), blocks(`SecRuleEngine On\n${recommended}`)],
    [true, false],
  );
  assert.deepEqual([blocks('SecRuleEngine On', recommended), blocks(recommended, 'SecRuleEngine On')], [true, false]);
});

it('exclusions hold wherever they stand', () => {
  const exclusions = 'SecRuleRemoveById 1 5-6\nSecRuleUpdateTargetById 1 !ARGS:a\nSecRuleUpdateTargetById 7 !ARGS:a';
  const rule = 'SecRule ARGS "@rx a" "id:1,phase:2"';
  assert.deepEqual(linesOf(exclusions, rule), [rule, 'SecRuleUpdateTargetById 1 "!ARGS:a"', 'SecRuleRemoveById 1 5-6']);
  assert.deepEqual(findingsIn(exclusions, rule), ['ignored 3 changes the rule 7, which is not loaded']);
});

it('nothing that reads a file, runs a program or uses the network gets through', () => {
  const operators = [
    'inspectFile /bin/true',
    'pmFromFile /etc/hosts',
    'ipMatchF http://a.test',
    'RBL a.test',
    'geoLookup',
  ];
  const refused = [
    ...operators.map((operator) => `SecRule ARGS "@${operator}" "id:1,deny"`),
    ...['exec:/bin/true', 'setenv:A=b', 'setvar:tx.a=%{ENV.HOME}'].map((action) => `SecAction "id:1,${action}"`),
    ...['/etc/hosts', '*', `${ROOT}/rules/../../../hosts`, '@owasp_crs/unix-shell.data'].map(
      (path) => `Include ${path}`,
    ),
    'SecRule ENV:HOME a id:1,deny',
    'SecRuleUpdateActionById 1 "exec:/bin/true"',
    'SecRuleScript /a.lua',
    'SecRemoteRules key https://a.test',
    'SecRule ARGS "a\nInclude /etc/hosts" id:1',
    'SecMarker "a\nInclude /etc/hosts"',
  ];
  for (const text of refused) {
    assert.deepEqual(linesOf(text), [], text);
    assert.match(findingsIn(text).join(), /^fault 1 /, text);
  }
  for (const text of ['SecAuditLog /etc/a', 'SecDebugLog /etc/a', 'SecAuditLogType HTTPS', 'SecUploadDir /etc']) {
    assert.deepEqual(linesOf(text), [], text);
    assert.match(findingsIn(text).join(), /^needless 1 /, text);
  }
});

it('what Coraza would ignore is reported, as a fault if the rule might refuse a request', () => {
  const counting = 'SecAction "id:1,phase:1,pass,initcol:ip=%{REMOTE_ADDR},setvar:ip.n=+1,expirevar:ip.n=9"';
  assert.deepEqual(linesOf(counting), ['SecAction "id:1,phase:1,pass"']);
  assert.deepEqual(
    findingsIn(counting).map((finding) => finding.split(' ')[0]),
    ['ignored', 'ignored', 'ignored'],
  );
  assert.match(findingsIn('SecRule IP:n "@gt 5" "id:1,deny"').join(), /^fault 1 tests IP/);
  assert.match(findingsIn('SecRule IP:n "@gt 5" "id:1,pass,setvar:tx.score=+5"').join(), /^fault/);
  assert.match(findingsIn('SecRule IP:n "@gt 5" "id:1,pass,log"').join(), /^ignored/);
  assert.match(findingsIn('SecRule MULTIPART_UNMATCHED_BOUNDARY "@eq 1" "id:1,deny"').join(), /^ignored/);
});

it('a fault names its line, and takes its whole chain with it', () => {
  const faults = {
    'SecRul ARGS a id:1': /no known directive/,
    'SecRule ARGZ a id:1': /no known variable/,
    'SecRule ARGS "@contain a" id:1': /no known operator/,
    'SecRule ARGS a id:1,denny': /no known action/,
    'SecRule ARGS a id:1,t:lower': /no known transformation/,
    'SecRule ARGS a deny': /without an id/,
    'SecRule ARGS "a(?!b)" id:1': /regex/,
    'SecRule ARGS "(a{1000}){1000}" id:1': /regex/,
    'SecRule ARGS "a id:1': /stray quote/,
    'SecRule ARGS a "id:1,msg:\'a"': /cannot be read/,
    'SecRule REMOTE_ADDR "@ipMatch 10.0.0.300" id:1': /not an IP address/,
    'SecRule ARGS a id:1,deny,chain': /no end/,
    'SecRule ARGS a id:1,deny,chain\nSecRule ARGZ b': /no known variable/,
    'SecRule ARGS a id:1,chain\nSecRule ARGS b deny': /further down/,
  };
  for (const [text, message] of Object.entries(faults)) {
    assert.deepEqual(linesOf(`\n\n${text}`), [], text);
    assert.match(findingsIn(`\n\n${text}`).join(), new RegExp(`^fault 3 .*${message.source}`), text);
  }
  assert.match(findingsIn('SecAction id:941100', `Include ${ROOT}/rules/*.conf`).join(), /another rule has too/);
});

it('no short text stands for work or memory without bound', () => {
  const bodies = '%{REQUEST_BODY}'.repeat(9);
  const phrases = (id: number): string => `SecRule ARGS "@pm ${'ab '.repeat(3000)}" id:${id}`;
  const faults: [string, RegExp][] = [
    ['SecRule ARGS "@rx ^%{TX.pattern}$" id:1', /macro in @rx/],
    ['SecRule ARGS "@containsWord %{TX.word}" id:1', /macro in @containsWord/],
    [`SecAction id:1,setvar:tx.a=${bodies}`, /more than 8 macros/],
    [`SecRule ARGS "@within ${bodies}" id:1`, /more than 8 macros/],
    ['SecRule ARGS a id:1,t:hexEncode,t:urlEncode', /encodes a value/],
    ['SecRuleUpdateActionById 1 t:base64Encode', /encodes a value/],
    [`${phrases(1)}\n${phrases(2)}`, /^fault 2 has phrases beyond/],
    [`SecRuleUpdateTargetById ${'1 '.repeat(30_000)} !ARGS:${'a'.repeat(60_000)}`, /changes too many rules/],
  ];
  for (const [text, message] of faults) assert.match(findingsIn(text).join(), message);
  assert.match(linesOf(`SecAction id:1,msg:'${bodies}'`).join(), /msg:'(%\{REQUEST_BODY\}){8}-'/);
  assert.deepEqual(findingsIn(String.raw`SecRule ARGS "@rx %\{jndi}|%{2}" id:1`), []);
});

it('a redirect may have macros', () => {
  assert.match(linesOf('SecAction id:1,redirect:/why?id=%{unique_id}').join(), /redirect:'\/why\?id=%\{UNIQUE_ID\}'/);
});

it('a finding quotes nothing but a plain word', () => {
  assert.doesNotMatch(findingsIn('SecRule ARGS "@streq/s3cret" id:1\nSecRule ARGS "s3cret(" id:2').join(), /s3cret/);
});

it('a text that is too long is refused, and one with too many faults might block', () => {
  assert.throws(() => readRulesSource('#'.repeat(200_000)), /longer than/);
  const { findings, mayEnforce } = readRulesSource('a\n'.repeat(50_000));
  assert.deepEqual([findings.length, mayEnforce], [100, true]);
});

it("the list of the Core Rule Set's ids is of the version that the firewall has", () => {
  const modules = readFileSync(new URL('../../../waf/go.mod', import.meta.url), 'utf8');
  assert.ok(modules.includes(`coraza-coreruleset/v4 v${CORE_RULES_VERSION}`), 'Run scripts/list-core-rules.ts');
});
