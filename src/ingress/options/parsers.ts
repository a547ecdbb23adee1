// The parsers that options are declared with. Each throws a `ValueError` for text that it does not take.

import type { Cidr } from '../../model/access.ts';
import { tooLong, ValueError } from '../../references/value-error.ts';
import { RegexError, RegexTooLarge } from '../../regex/tokens.ts';
import { type RegexOptions, type TranslatedRegex, translateRegex } from '../../regex/translate.ts';
import { parseRange } from '../../route-parts/ranges.ts';
import { type Parser, SimpleValueError } from './option.ts';

export const anything: Parser<string> = (text) => text;

export const boolean: Parser<boolean> = (text) => {
  if (/^(1|t|T|true|TRUE|True)$/.test(text)) return true;
  if (/^(0|f|F|false|FALSE|False)$/.test(text)) return false;
  throw new SimpleValueError('is not a boolean', 'Write "true" or "false".');
};

export function oneOf<const T extends string>(...choices: T[]): Parser<T> {
  return (text) => {
    const choice = choices.find((candidate) => candidate.toLowerCase() === text.toLowerCase());
    if (choice === undefined)
      throw new SimpleValueError('is not a known value', `Write one of: ${choices.join(', ')}.`);
    return choice;
  };
}

/** For a choice that can loosen a guard: ingress-nginx drops `ANY` and `Off`, and keeps the guard whole. */
export function exactlyOneOf<const T extends string>(...choices: T[]): Parser<T> {
  return (text) => {
    const choice = oneOf(...choices)(text);
    if (choice !== text) throw new SimpleValueError('is not in lower case', `Write ${choice}.`);
    return choice;
  };
}

export const onOff: Parser<boolean> = (text) => oneOf('on', 'off')(text) === 'on';

const INT32_MAX = 2 ** 31 - 1;

export function integer(min = 0, max = INT32_MAX): Parser<number> {
  return (text) => {
    const value = /^[+-]?\d+$/.test(text) ? Number(text) : Number.NaN;
    if (value >= min && value <= max) return value;
    const range = max === INT32_MAX ? `of at least ${min}` : `from ${min} to ${max}`;
    throw new SimpleValueError(`is not a whole number ${range}`, 'Write digits only, with no unit.');
  };
}

export const fraction: Parser<number> = (text) => {
  if (/^(\d*\.)?\d+$/.test(text) && Number(text) <= 1) return Number(text);
  throw new SimpleValueError('is not a number from 0 to 1', 'Write a fraction such as 0.1.');
};

const BYTES: Record<string, number> = { '': 1, b: 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30 };

export const size: Parser<number> = (text) => {
  const [, digits, unit = ''] = /^(\d{1,15})([bkmg]?)$/.exec(text.toLowerCase()) ?? [];
  if (digits === undefined) throw new SimpleValueError('is not a size', 'Write digits and k, m or g, such as 8m.');
  return Math.min(Number(digits) * (BYTES[unit] ?? 1), Number.MAX_SAFE_INTEGER);
};

const SECONDS: Record<string, number> = {
  '': 1,
  s: 1,
  m: 60,
  h: 3600,
  d: 86_400,
  w: 604_800,
  M: 2_592_000,
  y: 31_536_000,
};

/** nginx's notation, such as `90`, `5m` or `1h30m`, in seconds. */
export const duration: Parser<number> = (text) => {
  if (!/^(\d{1,9}[smhdwMy])*(\d{1,9})?$/.test(text) || text === '') {
    throw new SimpleValueError('is not a duration', 'Write digits and s, m, h or d, such as 5m.');
  }
  const parts = [...text.matchAll(/(\d+)(\D?)/g)];
  const total = parts.reduce((sum, [, digits, unit = '']) => sum + Number(digits) * (SECONDS[unit] ?? 1), 0);
  return Math.min(total, INT32_MAX);
};

export function matching(pattern: RegExp, what: string, example: string): Parser<string> {
  return (text) => {
    if (pattern.test(text)) return text;
    throw new ValueError(`is not ${what}`, `Write something like ${example}.`);
  };
}

/** Envoy refuses longer header values. */
const MAX_HEADER_VALUE_LENGTH = 8000;

export const headerValue: Parser<string> = (text) => {
  if (Buffer.byteLength(text) > MAX_HEADER_VALUE_LENGTH) {
    throw new ValueError(`is longer than ${MAX_HEADER_VALUE_LENGTH} bytes`, 'Shorten it.');
  }
  if (/[^\t\P{Cc}]|\p{Cs}/u.test(text)) {
    throw new ValueError('holds a line break or a control character', 'Write it on one line.');
  }
  return text;
};

/** Joins the lines of a value that YAML or a snippet has wrapped. */
export function oneLine(text: string): string {
  const lines = text.split('\n').map((line) => line.trim());
  return lines.filter((line) => line !== '').join(' ');
}

const TOKEN = /^[\w!#$&'*+.^`|~-]{1,256}$/;

export const headerName: Parser<string> = (text) => matching(TOKEN, 'a header name', 'X-Team')(text).toLowerCase();
export const cookieName: Parser<string> = matching(TOKEN, 'a cookie name', 'session');

const DNS_NAME = /^(?=.{1,253}$)[a-z0-9_][a-z0-9_-]{0,62}(\.[a-z0-9_][a-z0-9_-]{0,62})*\.?$/i;

export const hostName: Parser<string> = (text) =>
  matching(DNS_NAME, 'a host name', 'app.example.com')(text).toLowerCase();

export const objectName: Parser<string> = matching(
  /^([a-z0-9-]{1,63}\/)?[a-z0-9][a-z0-9.-]{0,252}$/,
  'the name of an object',
  'name or namespace/name',
);

export function atMost<T>(characters: number, parse: Parser<T>): Parser<T> {
  return (text, skip) => {
    if (text.length > characters) throw tooLong(`is longer than ${characters} characters`);
    return parse(text, skip);
  };
}

const MAX_ITEMS = 500;
const MAX_FAULTY_ITEMS = 10;

/** An item may be a secret, so a faulty one is named by its position and not quoted. The first fault stands for all. */
function listFault(first: ValueError, positions: number[]): ValueError {
  const [position, ...others] = positions;
  const also = others.length === 0 ? '' : `; these items are faulty too: ${others.join(', ')}`;
  return new ValueError(`has an item, number ${position}, which ${first.message}${also}`, first.fix, first.reason);
}

export function listOf<T>(parse: Parser<T>, separator: RegExp = /,/, maxItems = MAX_ITEMS): Parser<T[]> {
  return (text, skip) => {
    const items = text.split(separator).flatMap((item) => item.trim() || []);
    if (items.length > maxItems) throw tooLong(`lists more than ${maxItems} items`);
    const parsed: T[] = [];
    const faulty: number[] = [];
    let first: ValueError | undefined;
    for (const [at, item] of items.entries()) {
      try {
        parsed.push(parse(item));
      } catch (error) {
        if (!(error instanceof ValueError) || items.length === 1) throw error;
        first ??= error;
        if (error.reason === 'TooLarge') throw listFault(error, [at + 1]);
        if (faulty.push(at + 1) === MAX_FAULTY_ITEMS && !skip) break;
      }
    }
    if (!first) return parsed;
    const fault = listFault(first, faulty.slice(0, MAX_FAULTY_ITEMS));
    if (!skip || parsed.length === 0) throw fault;
    skip(fault);
    return parsed;
  };
}

/** Says which part of a larger value a fault is about. */
export function within<T>(lead: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof ValueError)) throw error;
    throw new ValueError(`${lead} ${error.message}`.trimStart(), error.fix, error.reason);
  }
}

export const cidr: Parser<Cidr> = parseRange;

const MAX_RANGES = 10_000;

export const cidrs: Parser<Cidr[]> = (text, skip) => {
  const ranges = listOf(cidr, /,/, MAX_RANGES)(text, skip);
  if (ranges.length === 0) throw new ValueError('lists no address', 'List at least one, or remove it.');
  return ranges;
};

/** Makes a regex that cannot be translated a fault of the value that holds it. */
export function usingRegex<T>(translate: () => T): T {
  try {
    return translate();
  } catch (error) {
    if (!(error instanceof RegexError)) throw error;
    const message = `is a regex that Envoy cannot run: it ${error.message}`;
    throw error instanceof RegexTooLarge ? tooLong(message) : new ValueError(message, 'Rewrite it in RE2 syntax.');
  }
}

export function regex(text: string, options?: RegexOptions): TranslatedRegex {
  return usingRegex(() => translateRegex(text, options));
}
