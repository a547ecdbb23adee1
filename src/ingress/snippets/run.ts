import { equal } from '../../incremental/equal.ts';
import type { Condition, Reply } from '../../model/route.ts';
import { type Text, variablesOf } from '../../model/text.ts';
import { quote } from '../../regex/tokens.ts';
import type { Context } from '../context.ts';
import { absolute } from '../features/redirects.ts';
import { isAbsoluteUrl, withQuery } from '../features/rewrite.ts';
import { type Option, ValueError } from '../options/option.ts';
import { headerValue, integer } from '../options/parsers.ts';
import { ALWAYS, type RouteContext, reply } from '../route-context.ts';
import { resolve, type Scope, splitTemplate } from '../template.ts';
import { type Effects, effectsOf, inherit, noEffects } from './effects.ts';
import { kindOf } from './kinds.ts';
import { locationOf } from './locations.ts';
import { type Directive, everyDirective, translating, untranslatable } from './syntax.ts';
import { type Case, casesOf, contradicts, matchCases, Undecidable } from './tests.ts';

// A snippet is not run for each request. It is run here once for each way that its tests can turn out, and each of
// those outcomes becomes routes of its own.

export const MAX_OUTCOMES = 64;

/** The first outcome whose conditions hold applies; the last has none. */
export interface Outcome {
  when: readonly Condition[];
  defined: Scope['defined'];
  effects: Effects;
  reply?: Reply;
  /** `restart` has the new path choose its own route. */
  rewrite?: { to: Text; restart: boolean };
  /** In a `location` of the snippet's own, which has no backend. */
  unserved?: true;
}

/** `reentry` is a location that a rewrite has led to. */
export type Place = 'server' | 'location' | 'reentry' | 'subrequest';

interface Branch extends Omit<Outcome, 'effects'> {
  /** The blocks entered, outermost first. */
  blocks: (readonly Directive[])[];
  stopped: boolean;
}

const REDIRECTS = [301, 302, 303, 307, 308];

class SnippetRun {
  readonly #context: RouteContext;
  readonly #place: Place;

  constructor(context: RouteContext, place: Place) {
    this.#context = context;
    this.#place = place;
  }

  block(list: readonly Directive[], start: Branch): Branch[] {
    const locations = this.#place === 'server' ? [] : list.filter((directive) => kindOf(directive) === 'location');
    let branches = [{ ...start, blocks: [...start.blocks, list] }];
    for (const directive of [...locations, ...list.filter((other) => kindOf(other) === 'flow')]) {
      const step = (branch: Branch): Branch[] => translating(directive, () => this.#step(directive, branch));
      branches = branches.flatMap((branch) => (branch.stopped ? [branch] : step(branch)));
      if (branches.length > MAX_OUTCOMES) throw untranslatable(directive, `makes more than ${MAX_OUTCOMES} cases`);
    }
    return branches;
  }

  scopeOf(branch: Branch): Scope {
    return { ...this.#context.scope, defined: branch.defined };
  }

  #step(directive: Directive, branch: Branch): Branch[] {
    const { name, args, block = [] } = directive;
    const cause = `a snippet's "${name}" at line ${directive.line}`;
    switch (name) {
      case 'set':
        return [defining(branch, { [variableName(args[0])]: this.#text(args[1] ?? '', branch) })];
      case 'if':
        return fork(branch, casesOf(args, this.scopeOf(branch)), (taken) => this.block(block, taken));
      case 'limit_except':
        return this.#limitExcept(args, block, branch);
      case 'location':
        return this.#location(directive, branch);
      case 'return':
        return [{ ...branch, stopped: true, reply: this.#answer(args, cause, branch) }];
      case 'internal':
        return [{ ...branch, stopped: true, reply: reply(404, cause) }];
      case 'break':
        return [{ ...branch, stopped: true, rewrite: branch.rewrite && { ...branch.rewrite, restart: false } }];
      default:
        return this.#rewrite(args, cause, branch);
    }
  }

  #text(written: string, branch: Branch): Text {
    return resolve(splitTemplate(headerValue(written)), this.scopeOf(branch));
  }

  #answer([first = '', second]: string[], cause: string, branch: Branch): Reply {
    const hasStatus = /^\d+$/.test(first);
    const [status, written] = hasStatus ? [integer(200, 599)(first), second] : [302, first];
    if (written === undefined) return reply(status, cause);
    if (REDIRECTS.includes(status))
      return reply(status, cause, { location: absolute(this.#context, this.#text(written, branch)) });
    return reply(status, cause, { body: resolve(splitTemplate(written.toWellFormed()), this.scopeOf(branch)) });
  }

  #rewrite([pcre = '', written = '', flag]: string[], cause: string, branch: Branch): Branch[] {
    if (written === '' || !/^(last|break|redirect|permanent)$/.test(flag ?? 'last'))
      throw new ValueError('is malformed', '');
    return fork(branch, this.#pathCases(pcre, branch), (taken) => {
      const to = this.#text(written, taken);
      if (flag === 'redirect' || flag === 'permanent' || isAbsoluteUrl(to)) {
        const location = absolute(this.#context, withQuery(to));
        return [{ ...taken, stopped: true, reply: reply(flag === 'permanent' ? 301 : 302, cause, { location }) }];
      }
      if (this.#place === 'subrequest') throw new ValueError('would change the path of the subrequest', '');
      const restart = flag !== 'break' || this.#place === 'server';
      return [{ ...defining(taken, { uri: pathIn(to) }), stopped: flag !== undefined, rewrite: { to, restart } }];
    });
  }

  #pathCases(pcre: string, branch: Branch): Case[] {
    try {
      return matchCases(this.#text('$uri', branch), pcre, false);
    } catch (error) {
      // A path that has just been rewritten is taken not to be rewritten again.
      if (error instanceof Undecidable && this.#place === 'reentry') return [{ when: [], holds: false }];
      throw error;
    }
  }

  #limitExcept(methods: string[], block: readonly Directive[], branch: Branch): Branch[] {
    const listed = methods.map((method) => quote(method.toUpperCase()).replace(/^GET$/, 'GET|HEAD')).join('|');
    const cases = casesOf(['($request_method', '!~', `^(?:${listed})$)`], this.scopeOf(branch));
    return fork(branch, cases, (taken) => this.block(block, taken));
  }

  #location(directive: Directive, branch: Branch): Branch[] {
    const location = locationOf(directive);
    if (!location) return [branch];
    const { match, path } = location;
    const pcre = match.kind === 'pattern' ? path : `^${quote(path)}${match.kind === 'exact' ? '$' : ''}`;
    const ignoreCase = match.kind === 'pattern' && match.pattern.ignoreCase === true;
    return fork(branch, matchCases(this.#text('$uri', branch), pcre, ignoreCase), (taken) =>
      this.block(location.directives, taken).map((inner) => ({ ...inner, stopped: true, unserved: true })),
    );
  }
}

function variableName(written = ''): string {
  if (!/^\$[a-z_]\w*$/i.test(written) || /^\$(args|arg_\w+|limit_rate|proxy_upstream_name)$/.test(written)) {
    throw new ValueError(`sets ${written}, which cannot be set here`, '');
  }
  return written.slice(1).toLowerCase();
}

function defining(branch: Branch, more: Scope['defined']): Branch {
  return { ...branch, defined: { ...branch.defined, ...more } };
}

/** The part of a rewrite's target before its query. */
export function pathIn(target: Text): Text {
  const end = target.findIndex((part) => typeof part === 'string' && part.includes('?'));
  return end < 0 ? target : [...target.slice(0, end), String(target[end]).replace(/\?.*/s, '')];
}

function fork(branch: Branch, cases: Case[], take: (taken: Branch) => Branch[]): Branch[] {
  const branches: Branch[] = [];
  for (const { when, holds, captures } of cases) {
    if (when.some((condition) => contradicts(branch.when, condition))) continue;
    const added = when.filter((condition) => !branch.when.some((other) => equal(other, condition)));
    const narrowed = { ...branch, when: [...branch.when, ...added] };
    branches.push(...(holds ? take(defining(narrowed, captures)) : [narrowed]));
    if (added.length === 0) break;
  }
  return branches;
}

/** Variables that are set anywhere start out empty, and those read from the auth service's answer hold throughout. */
function declaredIn(list: readonly Directive[], around: Scope['defined']): Scope['defined'] {
  const empty: Record<string, Text> = {};
  const answered: Record<string, Text> = {};
  for (const { name, args } of everyDirective(list)) {
    const variable = (args[0] ?? '').slice(1).toLowerCase();
    const header = /^\$upstream_http_(\w+)$/
      .exec(args[1] ?? '')?.[1]
      ?.toLowerCase()
      .replaceAll('_', '-');
    if (name === 'set') empty[variable] = [];
    if (name === 'auth_request_set') answered[variable] = header ? [{ fact: 'authHeader', name: header }] : [];
  }
  return { ...empty, ...around, ...answered };
}

/** Throws at a directive that might be a guard, and tells of those that are ignored. */
function vet(
  list: readonly Directive[],
  place: Place,
  ignore: (directive: Directive, isTuning: boolean) => void,
): void {
  for (const directive of list) {
    const kind = kindOf(directive);
    if (kind === 'unknown') throw untranslatable(directive, 'cannot be translated and might be a guard');
    if (kind === 'tuning' || kind === 'lost') ignore(directive, kind === 'tuning');
    else if (directive.block && !(kind === 'location' && place === 'server')) vet(directive.block, place, ignore);
  }
}

/** The outcomes of the directives that `option` of `holder` gives, or of `list`, a part of them. */
export function runSnippet(
  context: RouteContext,
  holder: Context,
  option: Option<Directive[] | undefined>,
  place: Place,
  list?: readonly Directive[],
): Outcome[] {
  const warn = (error: ValueError): void =>
    holder.report(option, 'Unsupported', `The snippet ${error.message}. It is ignored.`, error.fix);
  const outcomes = holder.use(option, (whole) => {
    const directives = list ?? whole;
    vet(directives, place, (directive, isTuning) => {
      const message = `"${directive.name}" at line ${directive.line} only tunes nginx, and is ignored.`;
      if (isTuning) holder.report(option, 'NoEffect', message, 'It can be removed.');
      else warn(untranslatable(directive, 'cannot be translated'));
    });
    const run = new SnippetRun(context, place);
    const start = { when: ALWAYS, defined: declaredIn(directives, context.scope.defined), blocks: [], stopped: false };
    return run.block(directives, start).map(({ blocks, stopped: _, ...outcome }): Outcome => {
      const scope = run.scopeOf({ ...outcome, blocks, stopped: true });
      const effects = blocks.map((block) => effectsOf(block, scope, warn)).reduce(inherit);
      if (place === 'subrequest') refuseLateValues(effects);
      return { ...outcome, effects };
    });
  });
  return outcomes ?? [{ when: ALWAYS, defined: context.scope.defined, effects: NO_EFFECTS }];
}

const NO_EFFECTS = noEffects();

function refuseLateValues({ requestHeaders, authority = [], addressRules }: Effects): void {
  const texts = [authority, ...requestHeaders.map((edit) => (edit.action === 'remove' ? [] : edit.value))];
  if (addressRules.length === 0 && texts.flatMap(variablesOf).every(({ fact }) => fact !== 'capture')) return;
  throw new ValueError('uses address rules or the groups of a regex in a subrequest', 'Remove them.', 'Unsupported');
}

/** Runs a second snippet after each outcome of a first that lets the request go on. */
export function thenRun(outcomes: Outcome[], next: (defined: Scope['defined']) => Outcome[]): Outcome[] {
  return outcomes.flatMap((first) => {
    if (first.reply || first.unserved) return [first];
    return next(first.defined).map((second) => {
      if (second.effects === NO_EFFECTS) return first;
      const effects = { ...inherit(first.effects, second.effects), ...joinedLists(first.effects, second.effects) };
      return { ...first, ...second, when: [...first.when, ...second.when], effects };
    });
  });
}

/** Two snippets of one block add to each other's lists, where a nested block would replace them. */
function joinedLists(first: Effects, second: Effects): Pick<Effects, 'addedHeaders' | 'addressRules'> {
  return {
    addedHeaders: [...first.addedHeaders, ...second.addedHeaders],
    addressRules: [...first.addressRules, ...second.addressRules],
  };
}
