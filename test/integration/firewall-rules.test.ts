// The controller vets rules with a parser of its own. Whatever that lets through, the firewall's must compile.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { it } from 'node:test';
import fc from 'fast-check';
import { findFirewallBinary } from '../../src/controller/firewall-binary.ts';
import { CORE_RULE_FILES, idsInFile, RECOMMENDED_FILE } from '../../src/firewall/includes.ts';
import { programOf } from '../../src/firewall/program.ts';
import { readRulesSource } from '../../src/firewall/source.ts';
import { lackingFirewall } from '../rig/tools.ts';

const skip = lackingFirewall();
const RUNS = Number(process.env.RUNS ?? 3000);

const SOUND = [
  String.raw`SecRule "ARGS|!ARGS:/^a b/|&REQUEST_HEADERS:X-A|XML:/*" "!@rx ^(a|\"b){1,3}[\x80-\xff]$" "id:1,phase:2,deny,status:406"`,
  String.raw`SecRule REQUEST_URI "@beginsWith %{TX.a}" "id:2,t:none,t:lowercase,chain,msg:'It\'s %{MATCHED_VAR}',tag:a"` +
    '\nSecRule REMOTE_ADDR "@ipMatch 10.0.0.0/8, ::1" "setvar:\'tx.n=+%{tx.m}\',capture"',
  'SecAction "id:3,phase:1,pass,nolog,ctl:ruleRemoveTargetById=1;ARGS:a,ctl:requestBodyProcessor=JSON,skipAfter:END"',
  'SecRule REQUEST_COOKIES:\'a\' "@pm a b" "id:4,redirect:\'https://a.test/?a\',severity:CRITICAL,logdata:%{TX.0}"',
  'SecRule ARGS_NAMES "@validateByteRange 9, 32-126" id:5,allow:phase,skip:1,setvar:!tx.a,multiMatch',
  'SecRule FILES "@containsWord a.b" "id:6,block,ctl:ruleRemoveByTag=a,ctl:ruleEngine=Off"\nSecMarker END',
  'SecDefaultAction "phase:2,log,deny,status:403"\nSecRule TX:0 "@detectSQLi" "id:7"',
  'SecRuleUpdateTargetById 1 "!ARGS:b"\nSecRuleUpdateActionById 1-2 "pass,t:trim"\nSecRuleUpdateTargetByTag a ARGS',
  'SecRuleRemoveById 5 7-9\nSecRuleRemoveByMsg "a b"\nSecRuleRemoveByTag a\nSecRuleUpdateTargetByMsg "a b" !ARGS:a',
  'SecRequestBodyLimit 1000\nSecRequestBodyNoFilesLimit 2000\nSecResponseBodyMimeType text/html\nSecArgumentsLimit 9',
  'SecResponseBodyMimeTypesClear\nSecResponseBodyAccess On\nSecResponseBodyLimit 9\nSecRequestBodyLimitAction Reject',
];

const SIGNS = ['', ...'"\'\\,:|/!&%{}@=;-.`#() \n\t0é', '\\\n', '\\"', "\\'", '%{', 'chain,', '\u00a0'];

function edited(text: string, edits: [at: number, cut: number, put: string][]): string {
  return edits.reduce((whole, [at, cut, put]) => {
    const start = at % whole.length;
    return whole.slice(0, start) + put + whole.slice(start + cut);
  }, text);
}

/** Those of the programs that do not compile, each with its error. */
function refusedAmong(programs: string[]): string[] {
  const input = programs.map((rules) => `${JSON.stringify({ rules })}\n`).join('');
  const output = execFileSync(findFirewallBinary(), ['check'], { input, encoding: 'utf8' });
  const errors = output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line).error);
  assert.equal(errors.length, programs.length);
  return programs.flatMap((rules, at) => (errors[at] ? [`${errors[at]}\n${rules}`] : []));
}

const vetted = (text: string): string => programOf([readRulesSource(text)]).ruleSet?.rules ?? '';

it('the sound rules have no finding, and the firewall does refuse unsound ones', { skip }, () => {
  assert.deepEqual(programOf([readRulesSource(SOUND.join('\n'))]).findings, [[]]);
  assert.equal(refusedAmong([vetted(SOUND.join('\n')), 'SecRule ARGZ a id:1']).length, 1);
});

it('what is left of rules with typing errors compiles, and is read as it stands a second time', { skip }, () => {
  const edit = fc.tuple(fc.nat(100_000), fc.nat(2), fc.constantFrom(...SIGNS));
  const texts = fc
    .tuple(fc.constantFrom(...SOUND.slice(1), ''), fc.array(edit, { minLength: 1, maxLength: 3 }))
    .map(([rules, edits]) => (rules ? `${SOUND[0]}\n${edited(rules, edits)}` : edited(SOUND[0], edits)));
  const programs = [...new Set(fc.sample(texts, { numRuns: RUNS, seed: 1, unbiased: true }).map(vetted))];
  assert.deepEqual(refusedAmong(programs).slice(0, 5), []);
  for (const program of programs) assert.equal(vetted(program), program);
});

it('the built-in files have the rules that the controller takes them to have', { skip }, () => {
  const files = [RECOMMENDED_FILE, ...CORE_RULE_FILES];
  const changes = files.flatMap(idsInFile).map((id) => `SecRuleUpdateActionById ${id} "nolog"`);
  const program = vetted([...files.map((file) => `Include ${file}`), ...changes].join('\n'));
  assert.ok(changes.length > 600 && program.includes(changes.join('\n')));
  assert.deepEqual(
    refusedAmong([program]).map((error) => error.slice(0, 200)),
    [],
  );
});
