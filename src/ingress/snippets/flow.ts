import type { Reply } from '../../model/route.ts';
import { literalOf, type Text } from '../../model/text.ts';
import { weightOf } from '../../model/weight.ts';
import { ValueError } from '../../references/value-error.ts';
import { quote } from '../../regex/tokens.ts';
import { reply } from '../../route-parts/replies.ts';
import { equal } from '../../support/equal.ts';
import { absolute } from '../features/redirects.ts';
import type { Allowance } from '../limits/allowance.ts';
import { integer } from '../options/parsers.ts';
import type { Overlay } from '../routes/context.ts';
import type { RouteContext } from '../routes/route-context.ts';
import { resolve, splitTemplate, UNKNOWABLE, type VariableScope } from '../variables/template.ts';
import { isAbsoluteUrl, pathIn, withoutOwnQuery, withQuery, withSetQuery } from '../variables/url-text.ts';
import { type Branch, defining, fork, stepEach, stepWeight } from './branches.ts';
import { forkOnMaps, textOn } from './fork-on-maps.ts';
import { asTests, OPTION_TEST } from './headers-more.ts';
import { type Case, matchCases, parseIf, Undecidable } from './if-conditions.ts';
import { isProxyPass, kindOf } from './kinds.ts';
import { inOrderOfChoice, parseLocation } from './locations.ts';
import { VALID_REFERERS } from './lookups.ts';
import { overlaid } from './overlay.ts';
import { REDIRECT_STATUSES } from './statuses.ts';
import { type Directive, MAX_SNIPPET_LENGTH, translating } from './syntax.ts';
import { existenceCases } from './try-files.ts';

/** `reentry` is a location that a rewrite has led to. */
export type SnippetPlace = 'server' | 'location' | 'reentry' | 'subrequest';

/** Follows the directives that run in order, forking at each test. */
export class Flow {
  readonly #context: RouteContext;
  readonly #place: SnippetPlace;
  readonly #allowance: Allowance;
  readonly #buildOverlay: (list: readonly Directive[]) => Overlay;

  constructor(context: RouteContext, place: SnippetPlace, buildOverlay: (list: readonly Directive[]) => Overlay) {
    this.#buildOverlay = buildOverlay;
    this.#context = context;
    this.#place = place;
    this.#allowance = context.env.allowance;
  }

  /** `prefix` is the path of the location whose block this is, if that is plain text. */
  block(list: readonly Directive[], start: Branch, prefix?: string): Branch[] {
    let branches = [this.#entering(list, start, prefix)];
    for (const directive of this.#inOrder(list)) {
      branches = stepEach(branches, directive, (branch) => (branch.stopped ? [branch] : this.#run(directive, branch)));
    }
    const tried = list.find(({ name }) => name === 'try_files');
    if (!tried || this.#place === 'server') return branches;
    // As in nginx, it does not hold in an `if` that is entered.
    const reaches = ({ lastIf, unserved, reply, rewrite }: Branch): boolean =>
      !lastIf && !unserved && !reply && !rewrite?.restart;
    return stepEach(branches, tried, (branch) => (reaches(branch) ? this.#run(tried, branch) : [branch]));
  }

  /** Some directives hold wherever they stand, so no `break` or nested location may skip them. */
  #inOrder(list: readonly Directive[]): Directive[] {
    const named = (wanted: string): Directive[] => list.filter(({ name }) => name === wanted);
    const locations = this.#place === 'server' ? [] : inOrderOfChoice(named('location'));
    const tests = list.flatMap((directive) => translating(directive, () => asTests(directive)));
    const others = list.filter((one) => kindOf(one) === 'flow' && !/^(internal|limit_except)$/.test(one.name));
    return [...named('internal'), ...locations, ...named('limit_except'), ...tests, ...others];
  }

  #entering(list: readonly Directive[], start: Branch, prefix?: string): Branch {
    const overlay = overlaid(start.overlay, this.#buildOverlay(list));
    const entered = { ...start, overlay, blocks: [...start.blocks, list] };
    const directive = list.find(isProxyPass);
    if (directive) entered.passing = { directive, prefix };
    const referers = list.flatMap(({ name, args }) => (name === 'valid_referers' ? args : []));
    return referers.length > 0 ? defining(entered, { [VALID_REFERERS]: referers }) : entered;
  }

  #run(directive: Directive, branch: Branch): Branch[] {
    const isSetter = directive.name.startsWith('set');
    const known = forkOnMaps(directive.args.slice(isSetter ? 1 : 0), branch, this.#context);
    return known.flatMap((one) => this.#step(directive, one));
  }

  #scopeOf(branch: Branch): VariableScope {
    return { ...this.#context.scope, defined: branch.defined };
  }

  #step(directive: Directive, branch: Branch): Branch[] {
    const { name, args, block = [] } = directive;
    this.#allowance.spend(stepWeight(branch) + weightOf(args));
    const cause = `a snippet's "${name}" at line ${directive.line}`;
    switch (name) {
      case 'set':
        return [this.#set(variableName(args[0]), args[1] ?? '', branch)];
      case 'try_files':
        return this.#tryFiles(args, cause, branch);
      case 'if':
        return fork(branch, parseIf(args, this.#scopeOf(branch), this.#allowance), (taken) => this.#if(block, taken));
      case OPTION_TEST:
        return fork(branch, parseIf(args, this.#scopeOf(branch), this.#allowance), (taken) => this.block(block, taken));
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
      case 'rewrite':
        return this.#rewrite(args, cause, branch);
      default: {
        // Of what set-misc works out, Envoy can supply only this.
        const isEscapedUri = name === 'set_escape_uri' && args[1] === '$request_uri';
        return [defining(branch, { [variableName(args[0])]: isEscapedUri ? [{ fact: 'escapedUri' }] : UNKNOWABLE })];
      }
    }
  }

  /** As in nginx, only the last `if` that holds has its settings applied. One with address rules is never undone. */
  #if(block: readonly Directive[], branch: Branch): Branch[] {
    const { block: earlier, overlay, passing } = branch.lastIf ?? { ...branch, block: undefined };
    const isUndone = this.#place !== 'server' && !earlier?.some(({ name }) => /^(allow|deny)$/.test(name));
    const blocks = branch.blocks.filter((other) => !isUndone || other !== earlier);
    const inside = this.block(block, { ...branch, blocks, overlay, passing, lastIf: undefined });
    return inside.map((after) => ({ ...after, lastIf: { block, overlay, passing } }));
  }

  #set(name: string, written: string, branch: Branch): Branch {
    const value = this.#text(written, branch);
    if (name === 'args') return defining(branch, { args: value, query_string: value, ...queryMarkFor(value) });
    if (name !== 'limit_rate') return defining(branch, { [name]: value });
    const rate = this.#buildOverlay([{ name, args: [literalOf(value) ?? written], line: 0 }]);
    return { ...branch, overlay: overlaid(branch.overlay, rate) };
  }

  #tryFiles([first = '', ...others]: string[], cause: string, branch: Branch): Branch[] {
    if (others.length > 0) {
      const candidate = this.#text(first, branch);
      const isRequested = /^\$uri\/?$/.test(first);
      const cases = existenceCases(candidate, this.#allowance).map(({ when, holds }) => ({
        when,
        holds: true,
        exists: holds,
      }));
      return fork(branch, cases, (tried, { exists }) => {
        if (!exists) return this.#tryFiles(others, cause, tried);
        return [isRequested ? tried : { ...tried, rewrite: { to: candidate, restart: false } }];
      });
    }
    if (first.startsWith('='))
      return [{ ...branch, fallback: { reply: reply(integer(200, 599)(first.slice(1)), cause) } }];
    const fallback = first.startsWith('@') ? { named: first } : { to: withoutOwnQuery(this.#text(first, branch)) };
    return [{ ...branch, fallback }];
  }

  #text(written: string, branch: Branch): Text {
    return textOn(branch, written, this.#context);
  }

  #absolute(target: Text, { defined, overlay }: Branch): Text {
    return absolute(this.#context.defining(defined, overlay), target);
  }

  #answer([first = '', second]: string[], cause: string, branch: Branch): Reply {
    const hasStatus = /^\d+$/.test(first);
    const [status, written] = hasStatus ? [integer(200, 599)(first), second] : [302, first];
    if (written === undefined) return reply(status, cause);
    if (REDIRECT_STATUSES.includes(status)) {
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
        const location = this.#absolute(withQuery(withSetQuery(to, taken.defined?.args)), taken);
        return [{ ...taken, stopped: true, reply: reply(flag === 'permanent' ? 301 : 302, cause, { location }) }];
      }
      if (this.#place === 'subrequest') throw new ValueError('would change the path of the subrequest', '');
      const restart = flag !== 'break' || this.#place === 'server';
      return [{ ...defining(taken, { uri: pathIn(to) }), stopped: flag !== undefined, rewrite: { to, restart } }];
    });
  }

  #pathCases(pcre: string, branch: Branch): Case[] {
    const path = this.#text('$uri', branch);
    if (this.#place !== 'reentry') return matchCases(path, pcre, false, this.#allowance);
    // A path that has just been rewritten is taken not to be rewritten again, unless that is certain.
    try {
      const cases = matchCases(path, pcre, false, this.#allowance);
      if (cases.length === 1 || equal(path, [{ fact: 'path' }])) return cases;
    } catch (error) {
      if (!(error instanceof Undecidable)) throw error;
    }
    return [{ when: [], holds: false }];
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
    const cases = parseIf(['($request_method', '!~', `^(?:${listed})$)`], this.#scopeOf(branch), this.#allowance);
    return fork(branch, cases, (taken) => this.block(block, taken));
  }

  #location(directive: Directive, branch: Branch): Branch[] {
    const location = parseLocation(directive, this.#allowance);
    if (location.isNamed) return [branch];
    const { match, path } = location;
    const pcre = match.kind === 'pattern' ? path : `^${quote(path)}${match.kind === 'exact' ? '\\z' : ''}`;
    const ignoreCase = match.kind === 'pattern' && match.pattern.ignoreCase === true;
    return fork(branch, matchCases(this.#text('$uri', branch), pcre, ignoreCase, this.#allowance), (taken) =>
      this.block(
        location.directives,
        { ...taken, passing: undefined },
        match.kind === 'pattern' ? undefined : path,
      ).map((inner) => ({ ...inner, stopped: true, unserved: true })),
    );
  }
}

function variableName(written = ''): string {
  if (!/^\$[a-z_]\w*$/i.test(written) || /^\$arg_\w+$/.test(written)) {
    throw new ValueError('sets something that cannot be set here', '');
  }
  return written.slice(1).toLowerCase();
}

function queryMarkFor(query: Text): VariableScope['defined'] {
  const hasText = query.some((part) => typeof part === 'string' && part !== '');
  if (hasText) return { is_args: ['?'] };
  return { is_args: literalOf(query) === '' ? [] : UNKNOWABLE };
}
