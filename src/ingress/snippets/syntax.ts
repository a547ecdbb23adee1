import type { RedirectPort } from '../../model/edge.ts';
import { type Parser, ValueError } from '../options/option.ts';

export const MAX_SNIPPET_LENGTH = 65_536;
const MAX_SNIPPET_DEPTH = 8;
const MAX_DIRECTIVES = 1000;

export interface Directive {
  name: string;
  args: string[];
  line: number;
  block?: Directive[];
  /** The text of a block that is not in nginx's syntax, such as Lua. */
  foreign?: string;
  /** Set for a `server` block that becomes a port of its own, and is no part of any host. */
  redirectPort?: RedirectPort;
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

export function untranslatable(directive: Directive, why: string): ValueError {
  const name = directive.name.slice(0, 60);
  return new ValueError(
    `has "${name}" at line ${directive.line}, which ${why}`,
    'See docs/snippets.md for what can be used.',
    'Unsupported',
  );
}

/** Names the directive in any fault that `translate` finds. */
export function translating<T>(directive: Directive, translate: () => T): T {
  try {
    return translate();
  } catch (error) {
    const isBare = error instanceof ValueError && !error.message.startsWith('has "');
    throw isBare ? untranslatable(directive, error.message) : error;
  }
}
