// A snippet is not run for each request. It is run here once for each way that its tests can turn out, and each of
// those outcomes becomes routes of its own.

import { type HeaderEdit, setHeader } from '../../model/headers.ts';
import type { Condition } from '../../model/route.ts';
import { type Text, variablesOf } from '../../model/text.ts';
import { weightOf } from '../../model/weight.ts';
import { ValueError } from '../../references/value-error.ts';
import { ALWAYS } from '../../route-parts/conditions.ts';
import { FRAMING_HEADERS } from '../../route-parts/header-names.ts';
import { snippetOptions } from '../features/snippets.ts';
import type { Option } from '../options/option.ts';
import type { Context } from '../routes/context.ts';
import type { PathEntry, RouteContext } from '../routes/route-context.ts';
import { meaningOf, UNDERSCORES_ALLOWED, type VariableScope } from '../variables/template.ts';
import { refusingBothSpellings } from './both-spellings.ts';
import type { Branch } from './branches.ts';
import { type Progress, STEP_WEIGHT } from './branches.ts';
import { type Definitions, definitionsOf } from './definitions.ts';
import { collectEffects, type Effects, inherit, noEffects } from './effects.ts';
import { Flow, type SnippetPlace } from './flow.ts';
import { forkOnMapsOutsideFlow } from './fork-on-maps.ts';
import { admitsUnderscores } from './intake.ts';
import { kindOf } from './kinds.ts';
import { zoneKeyOf } from './limit-req.ts';
import { lookupOf } from './lookups.ts';
import { rulesOverlay } from './modsecurity.ts';
import { buildOverlay } from './overlay.ts';
import { type Pass, parseProxyPass } from './proxy-pass.ts';
import { withDefaultRedirect } from './response.ts';
import { type Directive, everyDirective, translating } from './syntax.ts';
import type { SnippetReporter } from './vet.ts';
import { isOverruled, snippetReporterFor, vet } from './vet.ts';

/** One way that a snippet can end. The first outcome whose conditions hold applies; the last has none. */
export interface SnippetOutcome extends Progress {
  effects: Effects;
  pass?: Pass;
}

type SnippetOption = Option<Directive[] | undefined>;

function answeredHeader(written = ''): Text {
  const [, name] = /^\$upstream_http_(\w+)$/.exec(written.toLowerCase()) ?? [];
  return name === undefined ? [] : [{ fact: 'authHeader', name: name.replaceAll('_', '-') }];
}

/** A snippet's own variables start out empty, and those read from the auth service's answer hold throughout. */
function declaredIn(list: readonly Directive[], context: RouteContext): VariableScope['defined'] {
  const empty: Record<string, Text> = {};
  const answered: Record<string, Text> = {};
  for (const { name, args } of everyDirective(list)) {
    const variable = (args[0] ?? '').slice(1).toLowerCase();

    const isNew = meaningOf(variable, context.scope) === undefined && !lookupOf(variable, undefined, context);
    if (name === 'set' && isNew && variable !== 'proxy_upstream_name') empty[variable] = [];
    if (name === 'auth_request_set') answered[variable] = answeredHeader(args[1]);
  }
  return { ...empty, ...context.scope.defined, ...answered };
}

/** Throws if `auth-snippet` asks for something that cannot be done to the auth subrequest. */
function refuseLateValues({ requestHeaders, authority = [], addressRules, clearedPrefixes }: Effects): void {
  if (clearedPrefixes)
    throw new ValueError('clears headers of a subrequest by a wildcard', 'Name them.', 'Unsupported');
  const texts = [authority, ...requestHeaders.map((edit) => (edit.action === 'remove' ? [] : edit.value))];
  if (addressRules.length === 0 && texts.flatMap(variablesOf).every(({ fact }) => fact !== 'capture')) return;
  throw new ValueError('uses address rules or the groups of a regex in a subrequest', 'Remove them.', 'Unsupported');
}

/** ingress-nginx fills these headers from variables that a snippet may set. */
const FORWARDED_BY = {
  pass_access_scheme: ['x-forwarded-proto', 'x-forwarded-scheme', 'x-scheme'],
  pass_port: ['x-forwarded-port'],
  best_http_host: ['x-forwarded-host'],
};

function forwardedHeaders(defined: VariableScope['defined']): HeaderEdit[] {
  return Object.entries(FORWARDED_BY).flatMap(([variable, names]) => {
    const value = defined?.[variable];
    return value ? names.map((name) => setHeader(name, ...value)) : [];
  });
}

/** `levels` are the effects of the blocks entered, outermost first. */
function nested(levels: Effects[]): Effects {
  // Only a block of its own can switch off the auth of the one around it.
  const mayLift = (effects: Effects, depth: number): Effects => {
    const { withoutBasicAuth: _basic, withoutExternalAuth: _external, ...others } = effects;
    return depth > 0 ? effects : others;
  };
  const effects = levels.map(mayLift).reduce(inherit);
  const hasInnerRules = levels.slice(1).some(({ addressRules }) => addressRules.length > 0);
  return hasInnerRules ? { ...effects, replacesLists: true } : effects;
}

/** The texts whose variables matter in a directive that stands outside the flow. */
function textsUsedBy(directive: Directive, definitions: Definitions): string[] {
  const { name, args } = directive;
  if (name === 'limit_req') return [zoneKeyOf(args, definitions)];
  const isLeftToEnvoy = name.endsWith('_set_header') && FRAMING_HEADERS.test(args[0]?.toLowerCase() ?? '');
  return /^(effect|content)$/.test(kindOf(directive)) && !isLeftToEnvoy && name !== 'access_log' ? args : [];
}

/** The path of the entry's location in nginx, if that is plain text. */
function prefixOf({ match, path, snippet }: PathEntry): string | undefined {
  return match.kind === 'pattern' || (!snippet && path !== '/') || path.startsWith('@') ? undefined : path;
}

/** A snippet, and where it is run. */
interface SnippetRun {
  context: RouteContext;
  owner: Context;
  option: SnippetOption;
  place: SnippetPlace;
  reporter: SnippetReporter;
  /** The directives are one `location` block of a server's snippet. */
  isOwnLocation: boolean;
}

function obeyedIn(block: readonly Directive[], place: SnippetPlace): Directive[] {
  return block.filter((directive) => !isOverruled(directive, place));
}

/** Follows the directives, forking at each test and at each `map` that they use. */
function followBranches(
  directives: readonly Directive[],
  assumed: readonly Condition[],
  { context, owner, option, place, reporter }: SnippetRun,
): Branch[] {
  const definitions = definitionsOf(context.env);
  const flow = new Flow(context, place, (block) => ({
    ...buildOverlay(obeyedIn(block, place), context, reporter.warn),
    ...rulesOverlay(block, context, owner, option),
  }));
  const defined = declaredIn(directives, context);
  const start = { when: assumed, defined, overlay: context.overlay, blocks: [], stopped: false };
  const branches = flow.block(directives, start, prefixOf(context.entry));
  return forkOnMapsOutsideFlow(branches, context, (directive) =>
    isOverruled(directive, place) ? [] : textsUsedBy(directive, definitions),
  );
}

/** The branch's `proxy_pass`, unless its requests are answered or sent elsewhere before that. */
function resolvePass(branch: Branch, context: RouteContext, { owner, option }: SnippetRun): Pass | undefined {
  const { passing, reply, rewrite, fallback } = branch;
  if (!passing || reply || rewrite?.restart || fallback) return undefined;
  const where = { context, owner, option, prefix: passing.prefix, isRewritten: rewrite !== undefined };
  return translating(passing.directive, () => parseProxyPass(passing.directive, where));
}

/** Adds to a branch the directives that hold wherever they stand in the blocks that it has entered. */
function finishBranch(branch: Branch, run: SnippetRun): SnippetOutcome {
  const { context, place, reporter } = run;
  const { allowance } = context.env;
  const { blocks, stopped: _stopped, lastIf: _lastIf, passing: _passing, ...progress } = branch;
  for (const block of blocks) allowance.spend(block.length * STEP_WEIGHT);

  const here = context.defining(progress.defined, progress.overlay);
  const pass = resolvePass(branch, here, run);
  const scope = pass ? { ...here.scope, defined: { ...progress.defined, proxy_host: [pass.host] } } : here.scope;
  const definitions = definitionsOf(context.env);
  const effects = nested(
    blocks.map((block) => collectEffects(obeyedIn(block, place), scope, definitions, reporter.warn)),
  );
  if (pass) Object.assign(effects, withDefaultRedirect(effects, pass, run.isOwnLocation));
  allowance.spend(weightOf(effects));

  if (place === 'subrequest') refuseLateValues(effects);
  else if (place !== 'server') effects.requestHeaders.unshift(...forwardedHeaders(progress.defined));
  return { ...progress, effects, ...(pass && { pass }) };
}

/** The outcomes of the snippet in `option` of `owner`, or only of `location`, the directives of one of its blocks. */
export function runSnippet(
  context: RouteContext,
  owner: Context,
  option: SnippetOption,
  place: SnippetPlace,
  location?: readonly Directive[],
): SnippetOutcome[] {
  const outcomes = owner.use(option, (whole) => {
    const directives = location ?? whole.filter(({ redirectPort }) => !redirectPort);
    const reporter = snippetReporterFor(owner, option);
    const run = { context, owner, option, place, reporter, isOwnLocation: location !== undefined };
    context.env.allowance.spend(weightOf(directives));
    vet(directives, place, reporter, { isHttp: option === snippetOptions.http, isInner: false });
    // What a rewrite to here has already tested rules out some branches, but need not be tested again.
    const assumed = context.entry.restarts?.assumed ?? ALWAYS;
    return followBranches(directives, assumed, run).map(
      (branch): SnippetOutcome => ({ ...finishBranch(branch, run), when: branch.when.slice(assumed.length) }),
    );
  });
  if (outcomes) return refusingBothSpellings(outcomes);
  return [{ when: ALWAYS, defined: context.scope.defined, overlay: context.overlay, effects: noEffects() }];
}

const ADDING_UP = [
  'addedHeaders',
  'zoneLimits',
  'substitutions',
  'redirects',
  'cookieDomains',
  'cookiePaths',
  'cookieFlags',
] as const;

/** Two snippets of one block add to each other's lists, where a nested block would replace them. */
function joined(first: Effects, second: Effects): Effects {
  const effects = inherit(first, second);
  for (const name of ADDING_UP) {
    const [one, other] = [first[name], second[name]];
    if (one && other) Object.assign(effects, { [name]: [...one, ...other] });
  }
  if (second.replacesLists) return effects;
  return { ...effects, addressRules: [...first.addressRules, ...second.addressRules] };
}

/** Runs the snippet of `option`, if there is one, after each outcome that lets the request go on. */
export function thenRun(
  outcomes: SnippetOutcome[],
  context: RouteContext,
  option: SnippetOption,
  place: SnippetPlace,
): SnippetOutcome[] {
  if (context.value(option) === undefined) return outcomes;
  return outcomes.flatMap((first) => {
    if (first.reply || first.unserved) return [first];
    return runSnippet(context.defining(first.defined, first.overlay), context, option, place).map((second) => ({
      ...second,
      when: [...first.when, ...second.when],
      rewrite: second.rewrite ?? first.rewrite,
      ...(first.pass && !second.unserved && { pass: second.pass ?? first.pass }),
      ...(first.fallback && !second.unserved && { fallback: first.fallback }),
      effects: joined(first.effects, second.effects),
    }));
  });
}

/** The outcomes of a host's snippets. Those of its server are one block, within that of `http-snippet`. */
export function serverOutcomes(host: RouteContext): SnippetOutcome[] {
  const { main, http, everyServer, server } = snippetOptions;
  const hasUnderscores = [main, http, server, everyServer].some((option) =>
    host.value(option)?.some(admitsUnderscores),
  );
  const context = hasUnderscores ? host.defining({ ...host.scope.defined, [UNDERSCORES_ALLOWED]: [] }) : host;
  return thenRun(runSnippet(context, context, main, 'server'), context, http, 'server').flatMap((outer) => {
    if (outer.reply) return [outer];
    const within = context.defining(outer.defined, outer.overlay);
    return thenRun(runSnippet(within, within, server, 'server'), within, everyServer, 'server').map((inner) => ({
      ...inner,
      when: [...outer.when, ...inner.when],
      rewrite: inner.rewrite ?? outer.rewrite,
      effects: inherit(outer.effects, inner.effects),
    }));
  });
}
