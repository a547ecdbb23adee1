import { equal } from '../../incremental/equal.ts';
import type { Condition, Reply } from '../../model/route.ts';
import type { Text } from '../../model/text.ts';
import { weightOf } from '../../model/weight.ts';
import { quote } from '../../regex/tokens.ts';
import type { Overlay } from '../context.ts';
import { absolute } from '../features/redirects.ts';
import { isAbsoluteUrl, withQuery } from '../features/rewrite.ts';
import type { Allowance } from '../limits/allowance.ts';
import { ValueError } from '../options/option.ts';
import { headerValue, integer } from '../options/parsers.ts';
import { type RouteContext, reply } from '../route-context.ts';
import { resolve, type Scope, splitTemplate } from '../template.ts';
import { kindOf } from './kinds.ts';
import { locationOf } from './locations.ts';
import { overlaid } from './overlay.ts';
import { type Directive, MAX_SNIPPET_LENGTH, translating, untranslatable } from './syntax.ts';
import { type Case, casesOf, contradicts, matchCases, Undecidable } from './tests.ts';

const MAX_OUTCOMES = 64;
/** What following one directive on one branch costs, besides the texts and variables that it handles. */
export const STEP_WEIGHT = 10;
/** A step may copy all the variables that are set so far. */
const COPYING_FACTOR = 3;

/** `reentry` is a location that a rewrite has led to. */
export type Place = 'server' | 'location' | 'reentry' | 'subrequest';

/** Where the requests that meet `when` have got to. */
export interface Progress {
  when: readonly Condition[];
  defined: Scope['defined'];
  overlay?: Overlay;
  reply?: Reply;
  /** `restart` has the new path choose its own route. */
  rewrite?: { to: Text; restart: boolean };
  /** In a `location` of the snippet's own, which has no backend. */
  unserved?: true;
}

interface Branch extends Progress {
  /** The blocks entered, outermost first. */
  blocks: (readonly Directive[])[];
  stopped: boolean;
}

const REDIRECTS = [301, 302, 303, 307, 308];

/** Follows the directives that run in order, forking at each test. */
export class Flow {
  readonly #context: RouteContext;
  readonly #place: Place;
  readonly #allowance: Allowance;
  readonly #overlayOf: (list: readonly Directive[]) => Overlay;

  constructor(context: RouteContext, place: Place, overlayOf: (list: readonly Directive[]) => Overlay) {
    this.#overlayOf = overlayOf;
    this.#context = context;
    this.#place = place;
    this.#allowance = context.env.allowance;
  }

  block(list: readonly Directive[], start: Branch): Branch[] {
    const locations = this.#place === 'server' ? [] : list.filter((directive) => kindOf(directive) === 'location');
    let branches: Branch[] = [
      { ...start, overlay: overlaid(start.overlay, this.#overlayOf(list)), blocks: [...start.blocks, list] },
    ];
    for (const directive of [...locations, ...list.filter((other) => kindOf(other) === 'flow')]) {
      const step = (branch: Branch): Branch[] => translating(directive, () => this.#step(directive, branch));
      branches = branches.flatMap((branch) => (branch.stopped ? [branch] : step(branch)));
      if (branches.length > MAX_OUTCOMES) throw untranslatable(directive, `makes more than ${MAX_OUTCOMES} cases`);
    }
    return branches;
  }

  #scopeOf(branch: Branch): Scope {
    return { ...this.#context.scope, defined: branch.defined };
  }

  #step(directive: Directive, branch: Branch): Branch[] {
    const { name, args, block = [] } = directive;
    this.#allowance.spend(STEP_WEIGHT + weightOf([args, branch.when]) + COPYING_FACTOR * weightOf(branch.defined));
    const cause = `a snippet's "${name}" at line ${directive.line}`;
    switch (name) {
      case 'set':
        return [defining(branch, { [variableName(args[0])]: this.#text(args[1] ?? '', branch) })];
      case 'if':
        return fork(branch, casesOf(args, this.#scopeOf(branch), this.#allowance), (taken) => this.block(block, taken));
      case 'limit_except':
        return this.#limitExcept(args, block, branch);
      case 'location':
        return this.#location(directive, branch);
      case 'return':
        return [{ ...branch, stopped: true, reply: this.#answer(args, cause, branch) }];
      case 'internal':
        return this.#internal(cause, branch);
      case 'break':
        return [{ ...branch, stopped: true, rewrite: branch.rewrite && { ...branch.rewrite, restart: false } }];
      default:
        return this.#rewrite(args, cause, branch);
    }
  }

  #text(written: string, branch: Branch): Text {
    return resolve(splitTemplate(headerValue(written)), this.#scopeOf(branch));
  }

  #absolute(target: Text, { defined, overlay }: Branch): Text {
    return absolute(this.#context.defining(defined, overlay), target);
  }

  #answer([first = '', second]: string[], cause: string, branch: Branch): Reply {
    const hasStatus = /^\d+$/.test(first);
    const [status, written] = hasStatus ? [integer(200, 599)(first), second] : [302, first];
    if (written === undefined) return reply(status, cause);
    if (REDIRECTS.includes(status)) {
      return reply(status, cause, { location: this.#absolute(this.#text(written, branch), branch) });
    }
    const body = resolve(splitTemplate(written), this.#scopeOf(branch), MAX_SNIPPET_LENGTH);
    return reply(status, cause, { body });
  }

  #rewrite([pcre = '', written = '', flag]: string[], cause: string, branch: Branch): Branch[] {
    if (written === '' || !/^(last|break|redirect|permanent)$/.test(flag ?? 'last')) {
      throw new ValueError('is malformed', '');
    }
    return fork(branch, this.#pathCases(pcre, branch), (taken) => {
      const to = this.#text(written, taken);
      if (flag === 'redirect' || flag === 'permanent' || isAbsoluteUrl(to)) {
        const location = this.#absolute(withQuery(to), taken);
        return [{ ...taken, stopped: true, reply: reply(flag === 'permanent' ? 301 : 302, cause, { location }) }];
      }
      if (this.#place === 'subrequest') throw new ValueError('would change the path of the subrequest', '');
      const restart = flag !== 'break' || this.#place === 'server';
      return [{ ...defining(taken, { uri: pathIn(to) }), stopped: flag !== undefined, rewrite: { to, restart } }];
    });
  }

  #pathCases(pcre: string, branch: Branch): Case[] {
    try {
      return matchCases(this.#text('$uri', branch), pcre, false, this.#allowance);
    } catch (error) {
      // A path that has just been rewritten is taken not to be rewritten again.
      if (error instanceof Undecidable && this.#place === 'reentry') return [{ when: [], holds: false }];
      throw error;
    }
  }

  /** Only a rewrite, an `error_page` or a backend may send a request here. */
  #internal(cause: string, branch: Branch): Branch[] {
    if (this.#place === 'reentry') return [branch];
    const cases: Case[] = [
      { when: [{ subject: { fact: 'restart' }, test: { present: true } }], holds: false },
      { when: [], holds: true },
    ];
    return fork(branch, cases, (taken) => [{ ...taken, stopped: true, reply: reply(404, cause) }]);
  }

  #limitExcept(methods: string[], block: readonly Directive[], branch: Branch): Branch[] {
    const listed = methods.map((method) => quote(method.toUpperCase()).replace(/^GET$/, 'GET|HEAD')).join('|');
    const cases = casesOf(['($request_method', '!~', `^(?:${listed})$)`], this.#scopeOf(branch), this.#allowance);
    return fork(branch, cases, (taken) => this.block(block, taken));
  }

  #location(directive: Directive, branch: Branch): Branch[] {
    const location = locationOf(directive, this.#allowance);
    if (location.isNamed) return [branch];
    const { match, path } = location;
    const pcre = match.kind === 'pattern' ? path : `^${quote(path)}${match.kind === 'exact' ? '$' : ''}`;
    const ignoreCase = match.kind === 'pattern' && match.pattern.ignoreCase === true;
    return fork(branch, matchCases(this.#text('$uri', branch), pcre, ignoreCase, this.#allowance), (taken) =>
      this.block(location.directives, taken).map((inner) => ({ ...inner, stopped: true, unserved: true })),
    );
  }
}

function variableName(written = ''): string {
  if (!/^\$[a-z_]\w*$/i.test(written) || /^\$(args|arg_\w+|limit_rate|proxy_upstream_name)$/.test(written)) {
    throw new ValueError('sets something that cannot be set here', '');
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
