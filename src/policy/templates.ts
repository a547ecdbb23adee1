// From a policy's texts to the model's, and back.
import type { Condition, PathMatch } from '../model/route.ts';
import { type Text, type Variable, variablesOf } from '../model/text.ts';
import { tooLong, ValueError } from '../references/value-error.ts';
import type { Pattern } from '../regex/pattern.ts';
import { tokenize } from '../regex/tokens.ts';
import { equal } from '../support/equal.ts';
import { nameOfVariable, OF_RESPONSES, variableNamed } from './variables.ts';

export interface TemplateRules {
  /** `uri` becomes part of a request line, and `body` may hold any character. */
  use: 'header' | 'uri' | 'body';
  hasGroups?: true;
  hasResponse?: true;
}

/** Envoy takes 16 KiB for a header's format, in which a percent sign counts twice and a variable up to this much. */
const MAX_FORMAT_BYTES = 16_000;
const VARIABLE_BYTES = 250;

/** Stands for the rule's regex until `withGroupsOf` puts that in its place. */
const UNBOUND: Pattern = { source: '' };

function parseVariable(spelt: string, { hasGroups, hasResponse }: TemplateRules): string | Variable {
  if (spelt === '%') return spelt;
  const isGroup = /^[1-9]$/.test(spelt);
  const variable: Variable | undefined = isGroup
    ? { fact: 'capture', of: { fact: 'path' }, pattern: UNBOUND, group: Number(spelt) }
    : variableNamed(spelt);
  const shown = `%{${spelt.slice(0, 60)}}`;
  if (!variable)
    throw new ValueError(`has the unknown variable ${shown}`, 'See docs/route-policy.md for those that exist.');
  if ((isGroup && !hasGroups) || (OF_RESPONSES.includes(variable.fact) && !hasResponse)) {
    throw new ValueError(`has the variable ${shown}, which has no value there`, 'Remove it.');
  }
  return variable;
}

function checkLiteral(literal: string, { use }: TemplateRules): void {
  if (use === 'uri' && /[^\x21\x22\x24-\x7e]/.test(literal)) {
    throw new ValueError('has a character that a URL cannot hold', 'Percent-encode it.');
  }
  if (!literal.isWellFormed() || (use === 'header' && /[^\t\P{Cc}]/u.test(literal))) {
    throw new ValueError('holds a control character', 'Remove it.');
  }
}

function joined(parts: Text): Text {
  const text: (string | Variable)[] = [];
  for (const part of parts) {
    const last = text.at(-1);
    if (typeof part === 'string' && typeof last === 'string') text[text.length - 1] = last + part;
    else if (part !== '') text.push(part);
  }
  return text;
}

/** Throws a `ValueError`. */
export function parseTemplate(written: string, rules: TemplateRules): Text {
  const pieces = written.split(/%\{([^{}]*)\}/);
  const text = joined(pieces.map((piece, at) => (at % 2 === 0 ? piece : parseVariable(piece, rules))));
  const literal = text.filter((part) => typeof part === 'string').join('');
  checkLiteral(literal, rules);
  const literalBytes = rules.use === 'body' ? 0 : Buffer.byteLength(literal.replaceAll('%', '%%'));
  if (literalBytes + variablesOf(text).length * VARIABLE_BYTES > MAX_FORMAT_BYTES)
    throw tooLong('is too long for the proxy');
  return text;
}

function groupCountOf(path: PathMatch): number {
  if (path.kind !== 'pattern') return 0;
  return tokenize(path.pattern.source).filter((token) => token.kind === 'open' && token.group === 'capture').length;
}

/** What `%{1}` is a group of: the first condition on the path that has groups, or else the rule's own path. */
export function groupsSourceOf(path: PathMatch, conditions: readonly Condition[] = []): PathMatch {
  const patterns = conditions.flatMap((condition): PathMatch[] => {
    const isOfPath = 'subject' in condition && condition.subject.fact === 'path' && !condition.negate;
    return isOfPath && 'matches' in condition.test ? [{ kind: 'pattern', pattern: condition.test.matches }] : [];
  });
  return patterns.find((pattern) => groupCountOf(pattern) > 0) ?? path;
}

/** The text for a route with this path. A group that the path lacks is empty. */
export function withGroupsOf(path: PathMatch, text: Text): Text {
  if (!variablesOf(text).some(({ fact }) => fact === 'capture')) return text;
  const groups = groupCountOf(path);
  return joined(
    text.map((part) => {
      if (typeof part === 'string' || part.fact !== 'capture') return part;
      return path.kind === 'pattern' && part.group <= groups ? { ...part, pattern: path.pattern } : '';
    }),
  );
}

function spellVariable(variable: Variable, path: PathMatch): string | undefined {
  // A URL's parts are escaped again by whoever reads the template.
  if (variable.fact === 'queryValue') return spellVariable(variable.of, path);
  if (variable.fact !== 'capture') return nameOfVariable(variable);
  const isOfPath = variable.of.fact === 'path' && path.kind === 'pattern' && equal(variable.pattern, path.pattern);
  return isOfPath && variable.group > 0 ? String(variable.group) : undefined;
}

/** What a policy would write for a text of a route with this path. Nothing if it has no way to. */
export function spellTemplate(text: Text, path: PathMatch): string | undefined {
  let written = '';
  for (const part of joined(text)) {
    const name = typeof part === 'string' ? '' : spellVariable(part, path);
    if (name === undefined) return undefined;
    written += typeof part === 'string' ? part.replaceAll('%{', '%{%}{') : `%{${name}}`;
  }
  return written;
}
