import { type HeaderEdit, setHeader } from '../../model/headers.ts';
import { type Text, variablesOf } from '../../model/text.ts';
import { weightOf } from '../../model/weight.ts';
import type { Context, Overlay } from '../context.ts';
import { type Option, ValueError } from '../options/option.ts';
import { ALWAYS, type RouteContext } from '../route-context.ts';
import { meaningOf, type Scope } from '../template.ts';
import { type Effects, effectsOf, inherit, noEffects } from './effects.ts';
import { Flow, type Place, type Progress, STEP_WEIGHT } from './flow.ts';
import { kindOf } from './kinds.ts';
import { overlayOf } from './overlay.ts';
import { type Directive, describeDirective, everyDirective, untranslatable } from './syntax.ts';

// A snippet is not run for each request. It is run here once for each way that its tests can turn out, and each of
// those outcomes becomes routes of its own.

/** The first outcome whose conditions hold applies; the last has none. */
export interface Outcome extends Progress {
  effects: Effects;
}

type SnippetOption = Option<Directive[] | undefined>;

/** Tells the snippet's owner what is ignored, and what cannot be. */
interface Teller {
  warn(error: ValueError): void;
  /** Throws, unless closed routes are being surveyed for all their faults. */
  fail(error: ValueError): void;
  notice(directive: Directive, why: string): void;
}

function tellerFor(holder: Context, option: SnippetOption): Teller {
  return {
    warn: ({ message, fix }) => holder.report(option, 'Unsupported', `The snippet ${message}. It is ignored.`, fix),
    fail: (error) => holder.fail(option, error),
    notice(directive, why) {
      holder.report(option, 'NoEffect', `${describeDirective(directive)} ${why}.`, 'It can be removed.');
    },
  };
}

function answeredHeader(written = ''): Text {
  const [, name] = /^\$upstream_http_(\w+)$/.exec(written.toLowerCase()) ?? [];
  return name === undefined ? [] : [{ fact: 'authHeader', name: name.replaceAll('_', '-') }];
}

/** A snippet's own variables start out empty, and those read from the auth service's answer hold throughout. */
function declaredIn(list: readonly Directive[], around: Scope['defined']): Scope['defined'] {
  const empty: Record<string, Text> = {};
  const answered: Record<string, Text> = {};
  for (const { name, args } of everyDirective(list)) {
    const variable = (args[0] ?? '').slice(1).toLowerCase();

    if (name === 'set' && meaningOf(variable, {}) === undefined) empty[variable] = [];
    if (name === 'auth_request_set') answered[variable] = answeredHeader(args[1]);
  }
  return { ...empty, ...around, ...answered };
}

/** The locations of Ingresses inherit none of these from their server, since ingress-nginx sets them in each. */
const SET_IN_EVERY_LOCATION =
  /^((proxy|grpc)_(set_header|(connect|read|send)_timeout)|client_max_body_size|port_in_redirect|proxy_(buffer_size|(request_)?buffering|next_upstream.*|redirect|cookie_(domain|path)))$/;

function isOverruled({ name }: Directive, place: Place): boolean {
  return place === 'server' && SET_IN_EVERY_LOCATION.test(name);
}

/** Fails at a directive that might be a guard, and tells of those that are ignored. */
function vet(list: readonly Directive[], place: Place, tell: Teller): void {
  for (const directive of list) {
    const kind = kindOf(directive);
    if (kind === 'unknown') tell.fail(untranslatable(directive, 'is not known, and might be a guard'));
    else if (kind === 'guard') tell.fail(untranslatable(directive, 'cannot be translated and might be a guard'));
    else if (kind === 'visible') tell.warn(untranslatable(directive, 'cannot be translated'));
    else if (kind === 'harmless') tell.notice(directive, 'changes nothing here, and is left out');
    else if (isOverruled(directive, place)) {
      tell.notice(directive, 'has no effect on a whole host, as in ingress-nginx');
    } else if (directive.block && !(kind === 'location' && place === 'server')) vet(directive.block, place, tell);
  }
}

function refuseLateValues({ requestHeaders, authority = [], addressRules }: Effects): void {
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

function forwardedHeaders(defined: Scope['defined']): HeaderEdit[] {
  return Object.entries(FORWARDED_BY).flatMap(([variable, names]) => {
    const value = defined?.[variable];
    return value ? names.map((name) => setHeader(name, ...value)) : [];
  });
}

/** `levels` are the effects of the blocks entered, outermost first. */
function nested(levels: Effects[]): Effects {
  const effects = levels.reduce(inherit);
  const hasInnerRules = levels.slice(1).some(({ addressRules }) => addressRules.length > 0);
  return hasInnerRules ? { ...effects, replacesLists: true } : effects;
}

/** The outcomes of the directives that `option` of `holder` gives, or of `list`, a part of them. */
export function runSnippet(
  context: RouteContext,
  holder: Context,
  option: SnippetOption,
  place: Place,
  list?: readonly Directive[],
): Outcome[] {
  const outcomes = holder.use(option, (whole) => {
    const directives = list ?? whole.filter(({ redirectPort }) => !redirectPort);
    const tell = tellerFor(holder, option);
    const { allowance } = context.env;
    allowance.spend(weightOf(directives));
    vet(directives, place, tell);
    const defined = declaredIn(directives, context.scope.defined);
    const start = { when: ALWAYS, defined, overlay: context.overlay, blocks: [], stopped: false };
    const obeyedIn = (block: readonly Directive[]): Directive[] => block.filter((one) => !isOverruled(one, place));
    const overlayIn = (block: readonly Directive[]): Overlay => overlayOf(obeyedIn(block), context, tell.warn);
    const branches = new Flow(context, place, overlayIn).block(directives, start);
    return branches.map(({ blocks, stopped: _, ...progress }): Outcome => {
      for (const block of blocks) allowance.spend(block.length * STEP_WEIGHT);
      const scope = { ...context.scope, defined: progress.defined };
      const effects = nested(blocks.map((block) => effectsOf(obeyedIn(block), scope, tell.warn)));
      allowance.spend(weightOf(effects));
      if (place === 'subrequest') refuseLateValues(effects);
      else if (place !== 'server') effects.requestHeaders.unshift(...forwardedHeaders(progress.defined));
      return { ...progress, effects };
    });
  });
  return outcomes ?? [{ when: ALWAYS, defined: context.scope.defined, overlay: context.overlay, effects: noEffects() }];
}

/** Two snippets of one block add to each other's lists, where a nested block would replace them. */
function joined(first: Effects, second: Effects): Effects {
  const effects = { ...inherit(first, second), addedHeaders: [...first.addedHeaders, ...second.addedHeaders] };
  if (second.replacesLists) return effects;
  return { ...effects, addressRules: [...first.addressRules, ...second.addressRules] };
}

/** Runs the snippet of `option`, if there is one, after each outcome that lets the request go on. */
export function thenRun(outcomes: Outcome[], context: RouteContext, option: SnippetOption, place: Place): Outcome[] {
  if (context.value(option) === undefined) return outcomes;
  return outcomes.flatMap((first) => {
    if (first.reply || first.unserved) return [first];
    return runSnippet(context.defining(first.defined, first.overlay), context, option, place).map((second) => ({
      ...second,
      when: [...first.when, ...second.when],
      rewrite: second.rewrite ?? first.rewrite,
      effects: joined(first.effects, second.effects),
    }));
  });
}
