import { backendTlsOptions } from '../../ingress/features/backend-tls.ts';
import { basicAuthOptions } from '../../ingress/features/basic-auth.ts';
import { policyOptions } from '../../ingress/features/policy.ts';
import { rewriteOptions } from '../../ingress/features/rewrite.ts';
import { upstreamOptions } from '../../ingress/features/upstream.ts';
import { ANNOTATIONS, SETTINGS } from '../../ingress/options/catalog.ts';
import { type Option, supportOf } from '../../ingress/options/option.ts';
import { fieldOf, type Values } from '../../ingress/options/values.ts';
import type { Findings } from './findings.ts';
import type { Finding, FindingReason, Outcome } from './report.ts';

// What becomes of each annotation and ConfigMap key.

const IGNORING: ReadonlySet<FindingReason> = new Set([
  'InvalidValue',
  'Unsupported',
  'Overridden',
  'UnknownAnnotation',
  'UnknownKey',
  'ForeignAnnotation',
]);

/** These differ only where the translation reports a problem, so without one they behave the same. */
const DIFFER_LOUDLY: ReadonlySet<Option<unknown>> = new Set([
  rewriteOptions.useRegex,
  upstreamOptions.protocol,
  backendTlsOptions.verify,
  basicAuthOptions.type,
  basicAuthOptions.secret,
  policyOptions.allowSnippets,
  policyOptions.riskLevel,
  policyOptions.blockedWords,
]);

export function isIgnoring({ reason }: Finding): boolean {
  return IGNORING.has(reason);
}

/** Adds what the catalog says about the values in use, and gives their fields. */
export function describeOptions(values: Values, assumesSettings: boolean, findings: Findings): string[] {
  const { kind, key } = values.owner;
  const catalog = values.prefix === undefined ? SETTINGS : ANNOTATIONS;
  const options = Object.keys(values.byName).flatMap((name) => catalog.get(name) ?? []);
  return options.map((option) => {
    const field = fieldOf(values, option);
    if (supportOf(option) === 'different' && !DIFFER_LOUDLY.has(option)) {
      findings.add(kind, key, { severity: 'notice', reason: 'Differs', field, message: option.differs ?? '' });
    }
    if (assumesSettings && option.risk === 'Critical' && !option.ignored) {
      findings.add(kind, key, {
        severity: 'warning',
        reason: 'NeedsSetting',
        field,
        message:
          "Snippets are off by default, and then close the Ingress's routes. This one was checked as if they were on.",
        fix: 'Check with a ConfigMap that sets allow-snippet-annotations: "true" and annotations-risk-level: Critical.',
      });
    }
    return field;
  });
}

function outcomeOf(findings: readonly Finding[]): Outcome {
  if (findings.some(({ closes }) => closes)) return 'closed';
  if (findings.some((finding) => isIgnoring(finding) || finding.reason === 'NoEffect')) return 'ignored';
  return findings.some(({ reason }) => reason === 'Differs') ? 'differs' : 'same';
}

const OPTION_FIELD = /^(?:metadata\.annotations|data)\[(.*)\]$/s;

/** By the annotation's or key's name. Those that could not be used are known from their findings. */
export function outcomesOf(fieldsInUse: readonly string[], findings: readonly Finding[]): Record<string, Outcome> {
  const unusable = findings.filter((finding) => outcomeOf([finding]) !== 'same').map(({ field }) => field);
  const outcomes = [...new Set([...fieldsInUse, ...unusable])].sort().flatMap((field): [string, Outcome][] => {
    const name = OPTION_FIELD.exec(field)?.[1];
    return name === undefined ? [] : [[name, outcomeOf(findings.filter((finding) => finding.field === field))]];
  });
  return Object.fromEntries(outcomes);
}
