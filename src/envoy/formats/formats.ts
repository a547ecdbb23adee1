import type { Text, Variable } from '../../model/text.ts';
import { equal } from '../../support/equal.ts';
import { METADATA } from '../names.ts';
import { celFormat, celMetadata, celString } from './cel.ts';
import { spellingOf } from './facts.ts';
import { hasSpellings, headerOf, type LuaVariable, luaVariable, streamFormatOf } from './variables.ts';

/** Where in the handling of a request a format is filled in. */
export interface FormatStage {
  /** Whether a request header may by then differ from what the route was chosen with. */
  hasChanged(header: string): boolean;
  /** The result becomes part of a request line. */
  inUri?: true;
  /** Formats for the facts whose usual place no longer holds them. */
  moved?: Partial<Record<Variable['fact'], string>>;
}

export const UNTOUCHED: FormatStage = { hasChanged: () => false };

type ExposedVariable = LuaVariable & { inUri?: true };
type Capture = Extract<Variable, { fact: 'capture' }>;

export function pathGroupKey(at: number): string {
  return `group${at + 1}`;
}

const inMetadata = (key: string): string => celMetadata('metadata', METADATA, key).value;

/** CEL gives nothing for a regex of more than 100 instructions. */
function extracting(subject: string, regex: string, group: number): string {
  return celFormat(`re.extract(${subject},${celString(regex)},${celString(`\\${group}`)})`);
}

function indexIn<T>(list: T[], wanted: T): number {
  const known = list.findIndex((other) => equal(other, wanted));
  return known < 0 ? list.push(wanted) - 1 : known;
}

export function escapeFormat(literal: string): string {
  return literal.replaceAll('%', '%%');
}

/** Spells one route's texts for Envoy and for Lua. What Envoy cannot work out in time, Lua leaves for it. */
export class Formats {
  readonly #exposed: ExposedVariable[] = [];
  #isExposedTaken = false;
  /** For filters/path-groups.ts to put into metadata. */
  readonly pathGroups: Capture[] = [];
  readonly #literalHost: string | undefined;

  /** `literalHost` is the Host of every request, if there is just one. */
  constructor(literalHost: string | undefined) {
    this.#literalHost = literalHost;
  }

  format(text: Text, stage: FormatStage): string {
    const parts = this.#withHost(text);
    return parts.map((part) => (typeof part === 'string' ? escapeFormat(part) : this.#formatOf(part, stage))).join('');
  }

  forLua(text: Text): (string | LuaVariable)[] {
    return this.#withHost(text).map((part) => (typeof part === 'string' ? part : luaVariable(part)));
  }

  /** What Lua must put into metadata, as `v1`, `v2` and so on. No format that needs Lua can be made afterwards. */
  takeExposed(): readonly ExposedVariable[] {
    this.#isExposedTaken = true;
    return this.#exposed;
  }

  #withHost(text: Text): Text {
    return text.map((part) => (typeof part !== 'string' && part.fact === 'host' ? (this.#literalHost ?? part) : part));
  }

  #formatOf(variable: Variable, stage: FormatStage): string {
    if (variable.fact === 'capture') return this.#captureFormat(variable, stage);
    if (variable.fact === 'queryValue' && variable.of.fact === 'capture')
      return this.#queryGroupFormat(variable.of, stage);
    const moved = stage.moved?.[variable.fact];
    if (moved) return moved;
    const pathPart = spellingOf(variable).fromPath;
    if (pathPart && !stage.hasChanged(':path')) return pathPart;
    const header = headerOf(variable);
    const direct = header === undefined || stage.hasChanged(header) ? streamFormatOf(variable) : `%REQ(${header})%`;
    if (direct !== undefined && !stage.inUri && !hasSpellings(variable)) return direct;
    return `%DYNAMIC_METADATA(${METADATA}:${this.#expose(luaVariable(variable), stage)})%`;
  }

  #captureFormat(capture: Capture, stage: FormatStage): string {
    const { of, pattern, group } = capture;
    if (of.fact === 'speltPath')
      return `%DYNAMIC_METADATA(${METADATA}:${pathGroupKey(indexIn(this.pathGroups, capture))})%`;
    // A group that ends in `$` has taken the query too.
    if (of.fact === 'path') return extracting(inMetadata(pathGroupKey(indexIn(this.pathGroups, capture))), '^[^?]*', 0);
    const isAtHand = of.fact === 'query' && !stage.hasChanged(':path');
    const subject = isAtHand ? 'request.query' : inMetadata(this.#expose(luaVariable(of), stage));
    return extracting(subject, `${pattern.ignoreCase ? '(?i)' : ''}${pattern.source}`, group);
  }

  /** Lua escapes it. The script of a connection that was opened under 0.1.0 does not, and leaves nothing. */
  #queryGroupFormat(capture: Capture, stage: FormatStage): string {
    const pathGroup = pathGroupKey(indexIn(this.pathGroups, capture));
    const escaped = inMetadata(this.#expose({ pathGroup, inQuery: true }, stage));
    return extracting(`${escaped}==''?${inMetadata(pathGroup)}:${escaped}`, '^[^?]*', 0);
  }

  #expose(variable: LuaVariable, { inUri }: FormatStage): string {
    if (this.#isExposedTaken) throw new Error('A filter after the policy filter has a format that needs Lua');
    return `v${indexIn(this.#exposed, { ...variable, inUri }) + 1}`;
  }
}
