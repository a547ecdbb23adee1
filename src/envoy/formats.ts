import { equal } from '../incremental/equal.ts';
import type { Text, Variable } from '../model/text.ts';
import { celFormat, celString } from './cel.ts';
import { METADATA } from './names.ts';
import { headerOf, type LuaVariable, luaVariable, streamFormatOf } from './variables.ts';

/** Where in the handling of a request a format is filled in. */
export interface Stage {
  /** Whether a request header may by then differ from what the route was chosen with. */
  hasChanged(header: string): boolean;
  /** The result becomes part of a request line. */
  inUri?: true;
}

export const UNTOUCHED: Stage = { hasChanged: () => false };

type Capture = Extract<Variable, { fact: 'capture' }>;

const PATH_PARTS: Partial<Record<Variable['fact'], { format: string; cel: string }>> = {
  path: { format: '%PATH(NQ:PATH)%', cel: 'request.url_path' },
  query: { format: '%QUERY_PARAMS(ORIG)%', cel: 'request.query' },
};

export function escapeFormat(literal: string): string {
  return literal.replaceAll('%', '%%');
}

/** Spells one route's texts for Envoy and for Lua. What Envoy cannot work out in time, Lua leaves for it. */
export class Formats {
  /** For Lua to put into metadata, as `v1`, `v2` and so on. */
  readonly exposed: (LuaVariable & { inUri?: true })[] = [];
  readonly #literalHost: string | undefined;

  /** `literalHost` is the Host of every request, if there is just one. */
  constructor(literalHost: string | undefined) {
    this.#literalHost = literalHost;
  }

  format(text: Text, stage: Stage): string {
    const parts = this.#withHost(text);
    return parts.map((part) => (typeof part === 'string' ? escapeFormat(part) : this.#formatOf(part, stage))).join('');
  }

  forLua(text: Text): (string | LuaVariable)[] {
    return this.#withHost(text).map((part) => (typeof part === 'string' ? part : luaVariable(part)));
  }

  #withHost(text: Text): Text {
    return text.map((part) => (typeof part !== 'string' && part.fact === 'host' ? (this.#literalHost ?? part) : part));
  }

  #formatOf(variable: Variable, stage: Stage): string {
    if (variable.fact === 'capture') return this.#captureFormat(variable, stage);
    const pathPart = PATH_PARTS[variable.fact];
    if (pathPart && !stage.hasChanged(':path')) return pathPart.format;
    const header = headerOf(variable);
    const direct = header === undefined || stage.hasChanged(header) ? streamFormatOf(variable) : `%REQ(${header})%`;
    if (direct !== undefined && !stage.inUri) return direct;
    return `%DYNAMIC_METADATA(${METADATA}:${this.#expose(variable, stage)})%`;
  }

  #captureFormat({ of, pattern, group }: Capture, stage: Stage): string {
    const direct = stage.hasChanged(':path') ? undefined : PATH_PARTS[of.fact]?.cel;
    const subject = direct ?? `metadata.filter_metadata.${METADATA}.${this.#expose(of, stage)}`;
    const regex = celString(`${pattern.ignoreCase ? '(?i)' : ''}${pattern.source}`);
    return celFormat(`re.extract(${subject},${regex},${celString(`\\${group}`)})`);
  }

  #expose(variable: Variable, { inUri }: Stage): string {
    const wanted = { ...luaVariable(variable), inUri };
    const known = this.exposed.findIndex((other) => equal(other, wanted));
    return `v${known < 0 ? this.exposed.push(wanted) : known + 1}`;
  }
}
