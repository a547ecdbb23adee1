import type { ObjectRef } from '../../model/owner.ts';
import type { Problem } from '../../model/problem.ts';
import { POLICY_ANNOTATION } from '../../objects/route-policy/schema.ts';
import { likelySpelling } from '../../support/spelling.ts';
import { ANNOTATIONS } from '../catalog.ts';
import { DEFAULT_ANNOTATIONS_PREFIX } from '../controller-options.ts';
import { REMOVED_UPSTREAM } from '../features/ignored.ts';
import { policyOptions } from '../features/policy.ts';
import { type Option, RISKS } from '../options/option.ts';
import { CLOSED, problemWith, type Values, ValuesBuilder, valueIn } from '../options/values.ts';
import { mightGuard } from '../snippets/kinds.ts';
import { directives } from '../snippets/syntax.ts';
import { UnknownNames } from './unknown-names.ts';

export interface ParsedAnnotations {
  values: Values;
  problems: Problem[];
  /** Set if a guard is invalid or prohibited, so that all routes of the Ingress must answer 503. */
  closedBecause?: string;
  closingAnnotations?: string[];
}

const NO_SUCH_ANNOTATION = 'No annotation has this name, so it does nothing.';

const OTHER_CONTROLLERS =
  /^(nginx\.(org|com)|ingress\.kubernetes\.io|(traefik|alb|appgw|haproxy)\.ingress\.kubernetes\.io|haproxy(-ingress\.github\.io|\.org|\.com)|konghq\.com|projectcontour\.io|ingress\.cilium\.io|k8s\.apisix\.apache\.org)$/;

/**
 * The problem of an annotation that Portico does not read. Nothing if it is plainly not meant for an Ingress
 * controller.
 */
function unknown(owner: ObjectRef, key: string, prefix: string, written: Record<string, string>): Problem | undefined {
  const [domain = '', name = ''] = key.includes('/') ? key.split('/') : [];
  const common = { object: owner, field: `metadata.annotations[${key}]` };
  if (domain === prefix && REMOVED_UPSTREAM.test(name)) {
    return {
      ...common,
      reason: 'NoEffect',
      message: 'ingress-nginx itself no longer reads this.',
      fix: 'It can be removed.',
    };
  }
  if (key !== POLICY_ANNOTATION && likelySpelling(key, [POLICY_ANNOTATION])) {
    const fix = `Did you mean ${POLICY_ANNOTATION}?`;
    return { ...common, reason: 'UnknownAnnotation', message: NO_SUCH_ANNOTATION, fix };
  }
  const isForeign = OTHER_CONTROLLERS.test(domain) || (domain === DEFAULT_ANNOTATIONS_PREFIX && prefix !== domain);
  if (!isForeign && (domain === '' || likelySpelling(domain, [prefix]) === undefined)) return undefined;
  const meant = likelySpelling(name, ANNOTATIONS.keys());
  let fix = meant ? `Did you mean ${prefix}/${meant}?` : 'Remove it, or see docs/annotations.md.';
  if (meant && `${prefix}/${meant}` in written) fix = `It can be removed, since ${prefix}/${meant} is set too.`;
  if (isForeign) {
    return {
      ...common,
      reason: 'ForeignAnnotation',
      message: "This is another controller's annotation, and does nothing here.",
      fix,
    };
  }
  return { ...common, reason: 'UnknownAnnotation', message: NO_SUCH_ANNOTATION, fix };
}

/** A snippet that does not parse counts as a guard. */
function mightGuardIn(snippet: string): boolean {
  try {
    return mightGuard(directives(snippet));
  } catch {
    return true;
  }
}

/** Why the ConfigMap does not let an Ingress carry the annotation, and whether its routes must then close. */
function prohibition(
  option: Option<unknown>,
  text: string,
  settings: Values,
): { why: string; fix: string; closes: boolean } | undefined {
  const [risk, level] = [option.risk ?? 'Low', valueIn(settings, policyOptions.riskLevel)];
  const enable =
    'Set allow-snippet-annotations: "true" and annotations-risk-level: Critical in the ConfigMap, or remove it.';
  if (RISKS.indexOf(risk) > RISKS.indexOf(level)) {
    const fix = risk === 'Critical' ? enable : 'Raise annotations-risk-level in the ConfigMap, or remove it.';
    return { why: `Its risk is ${risk}, and the ConfigMap allows no more than ${level}.`, fix, closes: true };
  }
  const word = valueIn(settings, policyOptions.blockedWords)?.find((blocked) => text.includes(blocked));
  if (word !== undefined) {
    return {
      why: `It holds ${JSON.stringify(word)}, which the ConfigMap blocks.`,
      fix: 'Remove that word.',
      closes: true,
    };
  }
  if (risk !== 'Critical' || valueIn(settings, policyOptions.allowSnippets)) return undefined;
  return {
    why: 'The ConfigMap does not allow snippets.',
    fix: enable,
    closes: option.guards === true && mightGuardIn(text),
  };
}

export function parseAnnotations(
  owner: ObjectRef,
  written: Record<string, string>,
  prefix: string,
  settings: Values,
): ParsedAnnotations {
  const builder = new ValuesBuilder(owner, prefix);
  const { values, problems } = builder;
  let closedBecause: string | undefined;
  const prohibited: string[] = [];
  const unknownNames = new UnknownNames(problems);
  for (const key of Object.keys(written).sort()) {
    const text = written[key] ?? '';
    const option = key.startsWith(`${prefix}/`) ? ANNOTATIONS.get(key.slice(prefix.length + 1)) : undefined;
    const refusal = option && text.trim() !== '' ? prohibition(option, text, settings) : undefined;
    if (!option) {
      unknownNames.add(() => unknown(owner, key, prefix, written));
    } else if (!refusal) {
      builder.add(option, text);
    } else if (refusal.closes) {
      prohibited.push(option.annotation ?? '');
      closedBecause ??= `the ConfigMap does not allow its annotation ${option.annotation}`;
      problems.push({
        ...problemWith(values, option, 'RoutesClosed', `${refusal.why} ${CLOSED}`, refusal.fix),
        closes: true,
      });
    } else {
      problems.push(problemWith(values, option, 'Unsupported', `${refusal.why} It is ignored.`, refusal.fix));
    }
  }
  const [broken] = values.broken;
  if (broken !== undefined) closedBecause ??= `its annotation ${broken} cannot be used`;
  if (closedBecause === undefined) return { values, problems };
  return { values, problems, closedBecause, closingAnnotations: [...prohibited, ...values.broken] };
}
