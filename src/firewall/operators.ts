import { ValueError } from '../references/value-error.ts';
import { parseRange } from '../route-parts/ranges.ts';
import { knownName, namesIn, reachesOutside } from './findings.ts';
import type { PatternChecker } from './patterns.ts';
import { vetMacros } from './targets.ts';

const COMPARING = namesIn('beginsWith contains endsWith eq ge gt le lt streq strmatch within');
const WITHOUT_ARGUMENT = namesIn(
  'detectSQLi detectXSS noMatch unconditionalMatch validateUrlEncoding validateUtf8Encoding',
);
const REACHING_OUTSIDE = namesIn(`
  fuzzyHash geoLookup gsbLookup inspectFile ipMatchF ipMatchFromFile pmf pmFromFile rbl validateDTD validateSchema`);
const LACKING = namesIn('rsub validateHash verifyCC verifyCPF verifySSN verifySVNR');
const OTHERS = namesIn('rx rxGlobal pm containsWord ipMatch validateByteRange');
const OPERATORS = [...COMPARING, ...WITHOUT_ARGUMENT, ...REACHING_OUTSIDE, ...LACKING, ...OTHERS];

function addressList(text: string): string {
  const ranges = text.split(/[\s,]+/).filter(Boolean);
  try {
    return ranges
      .map(parseRange)
      .map(({ address, prefixLength }) => `${address}/${prefixLength}`)
      .join(',');
  } catch (error) {
    throw error instanceof ValueError ? new ValueError(`has an item that ${error.message}`, error.fix) : error;
  }
}

function byteRanges(text: string): string {
  const ranges = text.split(',').map((range) => range.trim());
  const isSound = (range: string): boolean =>
    /^\d+(-\d+)?$/.test(range) && range.split('-').every((byte) => Number(byte) <= 255);
  if (ranges.every(isSound)) return ranges.join(',');
  throw new ValueError('has ranges of bytes that cannot be read', 'Write them like 9,32-126.');
}

/** Such a regex is made anew for each request. Nothing bounds its size, and if it is malformed it never matches. */
function refuseMacros(name: string, argument: string): void {
  const start = argument.search(/%\{[A-Za-z]/);
  if (start < 0 || !argument.includes('}', start)) return;
  const fix = 'Use @streq, @contains or @within. If you mean those very characters in a regex, write %\\{.';
  throw new ValueError(`has a macro in @${name}, which the firewall does not fill in`, fix, 'Unsupported');
}

function regexTest(pattern: string, patterns: PatternChecker): string {
  patterns.check(pattern.replaceAll('\\"', '"'));
  return `@rx ${pattern}`;
}

function testOf(name: string, argument: string, patterns: PatternChecker): string {
  if (REACHING_OUTSIDE.includes(name)) throw reachesOutside(`@${name}`);
  if (LACKING.includes(name)) {
    throw new ValueError(`has @${name}, which the firewall lacks`, 'Use @rx, or remove the rule.', 'Unsupported');
  }
  if (WITHOUT_ARGUMENT.includes(name)) return `@${name}`;
  if (argument.trim() === '') throw new ValueError(`gives @${name} nothing to look for`, 'Add it after a blank.');
  if (name === 'ipMatch') return `@ipMatch ${addressList(argument)}`;
  if (name === 'validateByteRange') return `@validateByteRange ${byteRanges(argument)}`;
  if (argument.includes('\n')) throw new ValueError('has a line break in its operator', 'End the line with a \\.');
  if (COMPARING.includes(name)) return `@${name} ${vetMacros(argument)}`;
  if (name === 'pm') {
    patterns.checkPhrases(argument);
    return `@pm ${argument}`;
  }
  refuseMacros(name, argument);
  if (name === 'containsWord') {
    const literal = argument.replace(/\\"|[\\^$.*+?()[\]{}|]/g, (sign) => (sign.length > 1 ? sign : `\\${sign}`));
    return regexTest(`(?:^|[^A-Za-z])${literal}(?:$|[^A-Za-z])`, patterns);
  }
  return regexTest(argument, patterns);
}

/** Such as `!@rx ^a`, as Coraza takes it between double quotes. */
export function vetOperator(text: string, patterns: PatternChecker): string {
  const [, negation = '', written = 'rx', argument = ''] = /^(!?)\s*(?:@(\S*)\s*)?(.*)$/s.exec(text) ?? [];
  return negation + testOf(knownName('operator', written, OPERATORS), argument, patterns);
}
