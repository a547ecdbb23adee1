// ModSecurity's annotations and keys. They choose the texts of rules as ingress-nginx's template does.

import { missingFirewall, UNINSPECTED } from '../../firewall/availability.ts';
import { programOf } from '../../firewall/program.ts';
import { closingFaultsIn, reportsOf } from '../../firewall/reports.ts';
import { type RulesSource, readRulesSource } from '../../firewall/source.ts';
import { CORE_RULE_SET, RECOMMENDED_SETTINGS } from '../../firewall/stock.ts';
import type { Firewall } from '../../model/firewall.ts';
import { behindFirewalls, type Route } from '../../model/route.ts';
import { firewallsOfPolicies } from '../../policy/firewalls.ts';
import { annotation, type Option, setting } from '../options/option.ts';
import { boolean } from '../options/parsers.ts';
import { Context } from '../routes/context.ts';
import type { RouteContext } from '../routes/route-context.ts';
import { template } from '../variables/template.ts';
import { isHttpsRedirect } from './redirects.ts';
import { policiesOfIngress } from './route-policies.ts';

/** ingress-nginx writes the text between quotes, so nginx undoes these escapes before ModSecurity sees it. */
const rulesInQuotes = (text: string): RulesSource => readRulesSource(text.replace(/\\([\\'"])/g, '$1'));

const snippet = {
  parse: rulesInQuotes,
  guards: true,
  differs: 'Coraza runs the rules, and some [cannot be used](firewall.md#rules).',
} as const;

export const firewallOptions = {
  enable: annotation('enable-modsecurity', {
    parse: boolean,
    default: 'false',
    setting: true,
    guards: true,
    help: 'Has [the firewall](firewall.md) inspect requests. It only detects unless a `modsecurity-snippet` turns its engine on.',
    differs: "The firewall is a container of its own, which the chart's `waf.enabled` adds. It reads no mounted file.",
  }),
  coreRules: annotation('enable-owasp-core-rules', {
    parse: boolean,
    default: 'false',
    whenInvalid: true,
    help: 'Loads the OWASP Core Rule Set, where ModSecurity is on.',
  }),
  globalCoreRules: setting('enable-owasp-modsecurity-crs', {
    parse: boolean,
    default: 'false',
    whenInvalid: true,
    help: 'Loads the OWASP Core Rule Set for every route, if `enable-modsecurity` is set here too.',
  }),
  rules: annotation('modsecurity-snippet', {
    ...snippet,
    risk: 'Critical',
    help: "Rules that come before the ConfigMap's, or else in place of the recommended settings.",
  }),
  globalRules: setting('modsecurity-snippet', {
    ...snippet,
    help: 'Rules for every route, in place of the recommended settings, if `enable-modsecurity` is set here too.',
  }),
  transactionId: annotation('modsecurity-transaction-id', {
    parse: template,
    risk: 'High',
    help: "What the firewall's log calls a request. By default `$request_id`.",
  }),
};

const options = firewallOptions;

/** A text of rules, and where its faults are told. */
export interface OwnedRules {
  source: RulesSource;
  owner: Context;
  option: Option<unknown>;
}

/** The key of an overlay under which snippets leave their `OwnedRules`, the nearest first. */
export const RULES_OF_SNIPPETS = 'modsecurity_rules';

export function rulesOfSnippets({ overlay }: Context): OwnedRules[] {
  return (overlay?.[RULES_OF_SNIPPETS] as OwnedRules[] | undefined) ?? [];
}

function rulesOfConfigMap(owner: Context): OwnedRules[] {
  if (!owner.value(options.enable)) return [];
  const first = {
    source: owner.value(options.globalRules) ?? RECOMMENDED_SETTINGS,
    owner,
    option: options.globalRules,
  };
  if (!owner.value(options.globalCoreRules)) return [first];
  return [first, { source: CORE_RULE_SET, owner, option: options.globalCoreRules }];
}

function rulesOfAnnotations(owner: Context, configMap: Context): OwnedRules[] {
  const isOnEverywhere = configMap.value(options.enable);
  if (!owner.value(options.enable)) return [];
  const source = owner.value(options.rules) ?? (isOnEverywhere ? undefined : RECOMMENDED_SETTINGS);
  const own = source ? [{ source, owner, option: options.rules }] : [];
  if (!owner.value(options.coreRules)) return own;
  if (!configMap.value(options.globalCoreRules)) {
    return [...own, { source: CORE_RULE_SET, owner, option: options.coreRules }];
  }
  if (!isOnEverywhere) {
    const message =
      'As in ingress-nginx, this loads no rules while the ConfigMap has enable-owasp-modsecurity-crs without enable-modsecurity.';
    owner.report(options.coreRules, 'Overridden', message, 'Remove that key from the ConfigMap.');
  }
  return own;
}

function tellOfMissingFirewall(context: Context, all: readonly OwnedRules[], blocks: boolean, fix: string): void {
  const enforcing = all.find(({ source }) => source.mayEnforce || source.settings.SecRuleEngine === 'On');
  if (blocks && enforcing) enforcing.owner.fail(enforcing.option, missingFirewall(fix));
  else context.report(options.enable, 'Unsupported', UNINSPECTED, fix);
}

/** Throws `Closed` if rules that may block cannot be run. */
function firewallOf(context: RouteContext): Firewall | undefined {
  if (!context.value(options.enable)) return undefined;
  const configMap = new Context(context.env);
  const all = [
    ...(context.entry.snippet ? [] : rulesOfAnnotations(new Context(context.env, context.ingress), configMap)),
    ...rulesOfSnippets(context),
    ...rulesOfConfigMap(configMap),
  ];
  if (all.length === 0) return undefined;
  const { ruleSet, findings } = programOf(all.map(({ source }) => source));
  if (!ruleSet) return undefined;
  for (const [at, { owner, option }] of all.entries()) {
    const own = findings[at] ?? [];
    for (const { reason, message, fix } of reportsOf(own, ruleSet.blocks)) owner.report(option, reason, message, fix);
    for (const fault of ruleSet.blocks ? closingFaultsIn(own) : []) owner.fail(option, fault);
  }
  const { lacksFirewall } = context.env.controller;
  if (lacksFirewall) {
    tellOfMissingFirewall(context, all, ruleSet.blocks, lacksFirewall.fix);
    return undefined;
  }
  return { ruleSets: [ruleSet], transactionId: context.use(options.transactionId, (parts) => context.text(parts)) };
}

/** Neither gives anything away, so neither waits for the firewall. */
function needsNoInspection(route: Route): boolean {
  const { action } = route;
  return isHttpsRedirect(route) || (action.kind === 'reply' && action.status === 503 && !action.body);
}

/** A route that a rewrite leads to keeps the rules of its own path too. */
export function inspected(context: RouteContext, routes: Route[]): Route[] {
  const own = firewallOf(context);
  const all = [...firewallsOfPolicies(policiesOfIngress(context)?.layers ?? []), ...(own ? [own] : [])];
  return all.length === 0
    ? routes
    : routes.map((route) => (needsNoInspection(route) ? route : behindFirewalls(all, route)));
}
