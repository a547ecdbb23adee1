import { ValueError } from '../references/value-error.ts';
import { knownName, type LeaveOut, namesIn, quotedWord, reachesOutside } from './findings.ts';
import type { PatternChecker } from './patterns.ts';
import { STORED_COLLECTIONS, vetMacros, vetTargets } from './targets.ts';

export interface RuleAction {
  name: string;
  /** Without the single quotes around it. A quote within it keeps its backslash. */
  value?: string;
}

/** What vetting a rule needs besides its text. */
export interface Vetting {
  patterns: PatternChecker;
  leaveOut: LeaveOut;
  /** Throws once the changes to other rules are too long together. */
  countChanges: (length: number) => void;
}

/** A rule has one of these, which says what a match does to the request. */
export const DISRUPTIVE_ACTIONS = namesIn('allow block deny drop pass redirect');

const WITHOUT_VALUE = namesIn('block capture chain deny drop log multiMatch nolog pass');

const PLAIN_VALUES: Record<string, RegExp> = {
  id: /^[1-9]\d{0,14}$/,
  phase: /^([1-5]|request|response|logging)$/i,
  status: /^[2-5]\d\d$/,
  severity: /^([0-7]|emergency|alert|critical|error|warning|notice|info|debug)$/i,
  skip: /^[1-9]\d{0,5}$/,
  skipAfter: /^[\w.-]+$/,
  allow: /^(|phase|request)$/i,
  tag: /./,
  redirect: /^[!-~]+$/,
};

/** They only describe the rule, or steer an audit log. */
const WITHOUT_EFFECT = namesIn('accuracy auditlog maturity noauditlog rev ver xmlns');
/** They serve the collections that outlast a request. */
const ABOUT_STORAGE = namesIn('deprecatevar expirevar initcol setrsc setsid setuid');
const ACTIONS = [
  ...[...WITHOUT_VALUE, ...Object.keys(PLAIN_VALUES), ...WITHOUT_EFFECT, ...ABOUT_STORAGE],
  ...namesIn('ctl exec logdata msg setenv setvar t'),
];

const TRANSFORMATIONS = namesIn(`
  base64Decode base64DecodeExt base64Encode cmdLine compressWhitespace cssDecode escapeSeqDecode hexDecode hexEncode
  htmlEntityDecode jsDecode length lowercase md5 none normalisePath normalisePathWin normalizePath normalizePathWin
  removeComments removeCommentsChar removeNulls removeWhitespace replaceComments replaceNulls sha1 trim trimLeft
  trimRight uppercase urlDecode urlDecodeUni urlEncode utf8toUnicode`);

const SWITCH = /^(on|off)$/i;
const ID_RANGE = /^\d+(-\d+)?$/;

/** The settings that a rule can change for one request. Those that take targets have them after a semicolon. */
const CONTROLS: Record<string, RegExp> = {
  ruleEngine: /^(on|off|detectiononly)$/i,
  requestBodyAccess: SWITCH,
  requestBodyProcessor: /^(json|xml|urlencoded|multipart)$/i,
  responseBodyAccess: SWITCH,
  forceRequestBodyVariable: SWITCH,
  ruleRemoveById: ID_RANGE,
  ruleRemoveByMsg: /./,
  ruleRemoveByTag: /./,
  ruleRemoveTargetById: ID_RANGE,
  ruleRemoveTargetByMsg: /./,
  ruleRemoveTargetByTag: /./,
};
const LOG_CONTROLS = namesIn('auditEngine auditLogParts debugLogLevel');

const PHASES: Record<string, string> = { request: '2', response: '4', logging: '5' };

const badValue = (name: string): ValueError =>
  new ValueError(`gives ${name} a value that it cannot have`, "Correct it by ModSecurity's reference manual.");

function control(text: string, { patterns }: Vetting): string | undefined {
  const [, written = '', rest = ''] = /^([^=]*)=?(.*)$/.exec(text) ?? [];
  const name = knownName('ctl', written, [...Object.keys(CONTROLS), ...LOG_CONTROLS]);
  if (LOG_CONTROLS.includes(name)) return undefined;
  const [value = '', target = ''] = name.includes('Target') ? rest.split(/;(.*)/) : [rest];
  if (!CONTROLS[name]?.test(value)) throw badValue(`ctl:${name}`);
  return name.includes('Target') ? `${name}=${value};${vetTargets(target, patterns)}` : `${name}=${value}`;
}

function assignment(text: string, { leaveOut }: Vetting): string | undefined {
  const [, removal, written = '', rest] = /^(!?)(\w+)[.:]([^\s=].*)$/.exec(text) ?? [];
  if (rest === undefined) throw badValue('setvar');
  const collection = knownName('collection', written, ['TX', ...STORED_COLLECTIONS]);
  if (collection === 'TX') return `${removal}tx.${vetMacros(rest)}`;
  leaveOut(`sets a variable of ${collection}, but the firewall keeps nothing between requests`, 'Use a rate limit.');
  return undefined;
}

/** Nothing if the action is left out. */
function valueOfAction(name: string, value: string, vetting: Vetting): string | undefined {
  if (name === 'exec' || name === 'setenv') throw reachesOutside(name);
  if (ABOUT_STORAGE.includes(name)) {
    vetting.leaveOut(`has ${name}, but the firewall keeps nothing between requests`, 'Use a rate limit.');
    return undefined;
  }
  if (WITHOUT_EFFECT.includes(name)) return undefined;
  if (name === 'msg' || name === 'logdata') return vetMacros(value, true) || undefined;
  if (name === 't') return knownName('transformation', value, TRANSFORMATIONS);
  if (name === 'ctl') return control(value, vetting);
  if (name === 'setvar') return assignment(value, vetting);
  if (!(PLAIN_VALUES[name] ?? /^$/).test(value)) throw badValue(name);
  if (name === 'redirect') return vetMacros(value);
  if (name === 'phase') return PHASES[value.toLowerCase()] ?? value;
  return name === 'allow' ? value.toLowerCase() : value;
}

/** Like ModSecurity, it forgives a missing comma after a quoted value. */
const ACTION = /([A-Za-z]+)\s*(?::\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^,'\\]|\\.)*))|(?=,|$))[\s,]*/gy;

export function vetActions(written: string, vetting: Vetting): RuleAction[] {
  const text = written.replace(/\n[ \t]*/g, ' ').trim();
  const found = [...text.matchAll(ACTION)];
  const readLength = found.reduce((sum, [whole]) => sum + whole.length, 0);
  if (readLength < text.length) {
    const [word = ''] = /^\w*/.exec(text.slice(readLength)) ?? [];
    throw new ValueError(`has actions that cannot be read, at ${quotedWord(word)}`, 'Check the commas and quotes.');
  }
  return found.flatMap(([, spelt = '', quoted, bare = '']): RuleAction[] => {
    const name = knownName('action', spelt, ACTIONS);
    const value = valueOfAction(name, quoted ?? bare.trim(), vetting);
    if (value === undefined) return [];
    return value === '' ? [{ name }] : [{ name, value }];
  });
}

/** Each can double or triple a value, so the firewall allows one in a SecRule and none elsewhere. */
export function limitEncoders(actions: RuleAction[], most: 0 | 1): RuleAction[] {
  const encoders = actions.filter(({ name, value }) => name === 't' && value?.endsWith('Encode'));
  if (encoders.length <= most) return actions;
  const fix = 'A SecRule may have one of hexEncode, base64Encode and urlEncode, and other directives none.';
  throw new ValueError('encodes a value more often than the firewall allows', fix, 'Unsupported');
}

export function spellActions(actions: readonly RuleAction[]): string {
  const spell = ({ name, value }: RuleAction): string => {
    if (value === undefined) return name;
    return /^[\w.=+-]+$/.test(value) ? `${name}:${value}` : `${name}:'${value}'`;
  };
  return actions.map(spell).join(',');
}

export function valueAmong(actions: readonly RuleAction[], wanted: string): string | undefined {
  return actions.findLast(({ name }) => name === wanted)?.value;
}
