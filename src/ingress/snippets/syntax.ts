// Parses nginx's configuration syntax into directives.
import type { RedirectPort } from '../../model/port.ts';
import type { Reason } from '../../model/problem.ts';
import { ValueError } from '../../references/value-error.ts';
import type { Parser } from '../options/option.ts';

export const MAX_SNIPPET_LENGTH = 65_536;
const MAX_SNIPPET_DEPTH = 8;
const MAX_DIRECTIVES = 1000;

/** A `server` block that only redirects to HTTPS. */
export type RedirectServer = Pick<RedirectPort, 'status' | 'proxyProtocol'> & { port: number };

export interface Directive {
  name: string;
  args: string[];
  line: number;
  block?: Directive[];
  /** The text of a block that is not in nginx's syntax, such as Lua. */
  foreign?: string;
  /** Set for a `server` block that becomes a port of its own, and is no part of any host. */
  redirectPort?: RedirectServer;
}

const SKIPPED = /(?:\s|#[^\n]*)*/y;
const QUOTED = /"((?:\\.|[^"\\])*)"|'((?:\\.|[^'\\])*)'/sy;
const BARE = /(?:\\.|\$\{|[^\s;{\\])+/sy;
const ESCAPES: Record<string, string> = { '"': '"', "'": "'", '\\': '\\', n: '\n', r: '\r', t: '\t' };

class SnippetReader {
  readonly #text: string;
  #position = 0;
  #line = 1;
  #count = 0;

  constructor(text: string) {
    this.#text = text;
  }

  block(depth: number): Directive[] {
    if (depth > MAX_SNIPPET_DEPTH) throw this.#fault(`nests blocks more than ${MAX_SNIPPET_DEPTH} deep`);
    const found: Directive[] = [];
    for (let next = this.#peek(); next !== '}' && next !== undefined; next = this.#peek()) {
      found.push(this.#directive(depth));
    }
    const isClosed = this.#peek() === '}';
    if (isClosed && depth === 0) throw this.#fault('has a } that closes nothing');
    if (!isClosed && depth > 0) throw this.#fault('has a { that is never closed');
    this.#position++;
    return found;
  }

  #directive(depth: number): Directive {
    if (++this.#count > MAX_DIRECTIVES) throw this.#fault(`has more than ${MAX_DIRECTIVES} directives`);
    const line = this.#line;
    const words: string[] = [];
    for (let next = this.#peek(); next !== ';' && next !== '{'; next = this.#peek()) {
      if (next === undefined || next === '}') throw this.#fault('has a directive without its semicolon');
      words.push(this.#word());
    }
    const [name, ...args] = words;
    if (name === undefined) throw this.#fault(`has a stray ${this.#peek()}`);
    if (this.#text[this.#position++] === ';') return { name, args, line };
    if (name.endsWith('_by_lua_block')) return { name, args, line, foreign: this.#foreignBlock() };
    return { name, args, line, block: this.block(depth + 1) };
  }

  #word(): string {
    const isQuoted = /["']/.test(this.#peek() ?? '');
    const match = this.#take(isQuoted ? QUOTED : BARE);
    if (!match) throw this.#fault('has a quote that is never closed');
    const word = isQuoted ? (match[1] ?? match[2] ?? '') : match[0];
    return word.replace(/\\(.)/gs, (sequence, character: string) => ESCAPES[character] ?? sequence);
  }

  #foreignBlock(): string {
    const start = this.#position;
    for (let depth = 1; depth > 0; ) {
      const [piece] = this.#take(/--[^\n]*/y) ?? this.#take(QUOTED) ?? this.#take(/[^"']/y) ?? [];
      if (piece === undefined) throw this.#fault('has a { that is never closed');
      if (piece === '{') depth++;
      if (piece === '}') depth--;
    }
    return this.#text.slice(start, this.#position - 1);
  }

  #peek(): string | undefined {
    this.#take(SKIPPED);
    return this.#text[this.#position];
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#position;
    const match = pattern.exec(this.#text);
    this.#position += match?.[0].length ?? 0;
    this.#line += (match?.[0] ?? '').split('\n').length - 1;
    return match;
  }

  #fault(what: string): ValueError {
    return new ValueError(`${what}, at line ${this.#line}`, "Correct the snippet's syntax.");
  }
}

export const directives: Parser<Directive[]> = (text) => {
  if (text.length > MAX_SNIPPET_LENGTH) {
    throw new ValueError(`is longer than ${MAX_SNIPPET_LENGTH} characters`, 'Shorten it.');
  }
  return new SnippetReader(text).block(0);
};

export function* everyDirective(list: readonly Directive[]): Generator<Directive> {
  for (const directive of list) {
    yield directive;
    if (directive.block) yield* everyDirective(directive.block);
  }
}

/** A fault that already says where in the snippet it is. */
class DirectiveFault extends ValueError {}

/** The first word of a malformed line may be a secret, so it is shown only if it looks like one of nginx's names. */
export function describeDirective({ name, line }: Directive): string {
  const looksLikeName = /^(?=.{1,50}$)([a-z]{1,12}|[a-z]+\d?(_[a-z]+\d?)+)$/.test(name);
  return `${looksLikeName ? `"${name}"` : 'a directive'} at line ${line}`;
}

export function untranslatable(directive: Directive, why: string, reason: Reason = 'Unsupported'): ValueError {
  const fix = reason === 'TooLarge' ? 'Simplify it. See docs/limits.md.' : 'See docs/snippets.md for what can be used.';
  return new DirectiveFault(`has ${describeDirective(directive)}, which ${why}`, fix, reason);
}

/** Names the directive in any fault that `translate` finds. */
export function translating<T>(directive: Directive, translate: () => T): T {
  try {
    return translate();
  } catch (error) {
    if (!(error instanceof ValueError) || error instanceof DirectiveFault) throw error;
    throw untranslatable(directive, error.message, error.reason === 'TooLarge' ? 'TooLarge' : 'Unsupported');
  }
}
