import type { Condition } from '../../model/route.ts';
import type { Choice } from '../../model/telemetry.ts';
import type { Text, Variable } from '../../model/text.ts';
import { readable } from '../../regex/encoded.ts';
import type { Pattern } from '../../regex/pattern.ts';
import { alternativesOf } from '../../regex/short-patterns.ts';
import { celMetadata, celString } from '../formats/cel.ts';
import { spellingOf } from '../formats/facts.ts';
import { hasSpellings } from '../formats/variables.ts';
import { CLIENT_HEADER } from '../http/client-address.ts';
import { METADATA } from '../names.ts';
import { extractOf, sentOrEmpty, sourceHeaderOf } from './logged-headers.ts';

// CEL for a choice in the access log. Reading what is missing is an error in CEL, so each part sees to that itself.

const regexOf = ({ source, ignoreCase }: Pattern): string => celString((ignoreCase ? '(?i)' : '') + readable(source));

function groupOf(subject: string, pattern: Pattern, group: number): string {
  const regex = regexOf(pattern);
  return `(${subject}.matches(${regex})?re.extract(${subject},${regex},${celString(`\\${group}`)}):'')`;
}

function fromHeader(variable: Variable): string {
  const header = sourceHeaderOf(variable);
  if (header === undefined) throw new Error(`The log cannot choose by ${variable.fact}`);
  if (hasSpellings(variable)) return `(${sentOrEmpty(header)}+${sentOrEmpty(variable.name.replaceAll('-', '_'))})`;
  const source = extractOf(variable)?.[1];
  const value = source === undefined ? sentOrEmpty(header) : groupOf(sentOrEmpty(header), { source }, 1);
  return variable.fact === 'host' ? `${value}.lowerAscii()` : value;
}

function variableValue(variable: Variable): string {
  switch (variable.fact) {
    case 'capture':
      return groupOf(variableValue(variable.of), variable.pattern, variable.group);
    case 'withoutFinalDot':
      return `re.extract(${variableValue(variable.of)},${celString('^(.*?)\\.?$')},${celString('\\1')})`;
    case 'joinedValue':
      return textValue(variable.parts);
    case 'clientAddress':
      return sentOrEmpty(CLIENT_HEADER);
    case 'responseHeader': {
      const name = celString(variable.name);
      return `(${name} in response.headers?response.headers[${name}]:'')`;
    }
    case 'label': {
      const { isSet, value } = celMetadata('xds.route_metadata', METADATA, variable.name);
      return `(has(xds.route_metadata)&&${isSet}?${value}:'')`;
    }
    default:
      return spellingOf(variable).cel ?? fromHeader(variable);
  }
}

function textValue(text: Text): string {
  const parts = text.map((part) => (typeof part === 'string' ? celString(part) : variableValue(part)));
  return parts.length > 1 ? `[${parts.join(',')}].join('')` : (parts[0] ?? "''");
}

function holds(condition: Condition): string {
  if ('connection' in condition) return '!has(connection.tls_version)';
  if (!('subject' in condition)) throw new Error('The log cannot test this condition');
  const { test, negate } = condition;
  const subject = variableValue(condition.subject);
  const tests =
    'matches' in test
      ? alternativesOf(test.matches).map((pattern) => `${subject}.matches(${regexOf(pattern)})`)
      : ['equals' in test ? `${subject}==${celString(test.equals)}` : `${subject}!=''`];
  return `${negate ? '!' : ''}(${tests.join('||')})`;
}

/** It halves the cases, since CEL limits how deep an expression may be. */
export function choiceValue({ cases }: Choice): string {
  if (cases.length <= 1) return textValue(cases[0]?.value ?? []);
  const [first, rest] = [cases.slice(0, cases.length >> 1), cases.slice(cases.length >> 1)];
  const isAmongFirst = first.map(({ when }) => when.map(holds).join('&&') || 'true').join('||');
  return `(${isAmongFirst}?${choiceValue({ cases: first })}:${choiceValue({ cases: rest })})`;
}
