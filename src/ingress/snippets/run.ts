// A snippet is not run for each request. It is run here once for each way that its tests can turn out, and each of
// those outcomes becomes routes of its own.
import { type HeaderEdit, setHeader } from '../../model/headers.ts';
import { type Text, variablesOf } from '../../model/text.ts';
import { weightOf } from '../../model/weight.ts';
import { ValueError } from '../../references/value-error.ts';
import { snippetOptions } from '../features/snippets.ts';
import { FRAMING_HEADERS } from '../options/header-names.ts';
import type { Option } from '../options/option.ts';
import type { Context } from '../routes/context.ts';
import { ALWAYS, type PathEntry, type RouteContext } from '../routes/route-context.ts';
import { meaningOf, UNDERSCORES_ALLOWED, type VariableScope } from '../variables/template.ts';
import { refusingBothSpellings } from './both-spellings.ts';
import { type Progress, STEP_WEIGHT } from './branches.ts';
import { type Definitions, definitionsOf } from './definitions.ts';
import { collectEffects, type Effects, inherit, noEffects } from './effects.ts';
import { Flow, type SnippetPlace } from './flow.ts';
import { forkOnMapsOutsideFlow } from './fork-on-maps.ts';
import { admitsUnderscores } from './intake.ts';
import { kindOf } from './kinds.ts';
import { zoneKeyOf } from './limit-req.ts';
import { lookupOf } from './lookups.ts';
import { buildOverlay } from './overlay.ts';
import { type Pass, parseProxyPass } from './proxy-pass.ts';
import { withDefaultRedirect } from './response.ts';
import { type Directive, everyDirective, translating } from './syntax.ts';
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

/** The outcomes of the directives that `option` of `owner` gives, or of `list`, a part of them. */
export function runSnippet(
  context: RouteContext,
  owner: Context,
  option: SnippetOption,
  place: SnippetPlace,
  list?: readonly Directive[],
): SnippetOutcome[] {
  const outcomes = owner.use(option, (whole) => {
    const directives = list ?? whole.filter(({ redirectPort }) => !redirectPort);
    const reporter = snippetReporterFor(owner, option);
    const { allowance } = context.env;
    const definitions = definitionsOf(context.env);
    allowance.spend(weightOf(directives));
    vet(directives, place, reporter, { isHttp: option === snippetOptions.http, isInner: false });

    const obeyedIn = (block: readonly Directive[]): Directive[] => block.filter((one) => !isOverruled(one, place));
    const flow = new Flow(context, place, (block) => buildOverlay(obeyedIn(block), context, reporter.warn));
    const assumed = context.entry.restarts?.assumed ?? ALWAYS;
    const defined = declaredIn(directives, context);
    const start = { when: assumed, defined, overlay: context.overlay, blocks: [], stopped: false };
    const branches = forkOnMapsOutsideFlow(
      flow.block(directives, start, prefixOf(context.entry)),
      context,
      (directive) => (isOverruled(directive, place) ? [] : textsUsedBy(directive, definitions)),
    );

    return branches.map(({ blocks, stopped: _, lastIf: __, passing, ...progress }): SnippetOutcome => {
      for (const block of blocks) allowance.spend(block.length * STEP_WEIGHT);
      const here = context.defining(progress.defined, progress.overlay);
      const where = { context: here, owner, option, prefix: passing?.prefix, isRewritten: !!progress.rewrite };
      const goesOn = passing && !progress.reply && !progress.rewrite?.restart && !progress.fallback;
      const pass = goesOn ? translating(passing.directive, () => parseProxyPass(passing.directive, where)) : undefined;
      const scope = pass ? { ...here.scope, defined: { ...progress.defined, proxy_host: [pass.host] } } : here.scope;
      const levels = blocks.map((block) => collectEffects(obeyedIn(block), scope, definitions, reporter.warn));
      const effects = nested(levels);
      if (pass) Object.assign(effects, withDefaultRedirect(effects, pass, list !== undefined));
      allowance.spend(weightOf(effects));
      if (place === 'subrequest') refuseLateValues(effects);
      else if (place !== 'server') effects.requestHeaders.unshift(...forwardedHeaders(progress.defined));
      return { ...progress, when: progress.when.slice(assumed.length), effects, ...(pass && { pass }) };
    });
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
