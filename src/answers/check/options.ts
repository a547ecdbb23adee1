// What becomes of each annotation and ConfigMap key.

import { ANNOTATIONS, SETTINGS } from '../../ingress/catalog.ts';
import { isDroppedByNginx } from '../../ingress/options/nginx-values.ts';
import type { Option } from '../../ingress/options/option.ts';
import { nameOfOption } from '../../ingress/options/option.ts';
import { fieldOf } from '../../ingress/options/values.ts';
import { DIFFERS_WHEN, isSnippet } from './differences.ts';
import type { Findings } from './findings.ts';
import type { Finding, ObjectOutcome } from './report.ts';
import { snippetDifferences } from './snippet-differences.ts';
import { outcomeOf } from './verdicts.ts';
import type { WrittenOptions } from './written.ts';

const OBEYED = 'Portico obeys this value, which ingress-nginx drops unless its validation of annotations is off.';

function differencesOf(option: Option<unknown>, written: WrittenOptions): string[] {
  if (option.ignored || written.disregards(option)) return [];
  const [name, text] = [nameOfOption(option), written.own(option)];
  const found = isSnippet(name) ? snippetDifferences(name, text, written) : [];
  if (option.differs && (DIFFERS_WHEN[name]?.(text, written) ?? true)) found.push(option.differs);
  if (written.ingress && isDroppedByNginx(name, text) && option.whenInvalid === undefined) found.push(OBEYED);
  return found;
}

/** Adds how the values in use differ from ingress-nginx, and gives their fields. */
export function describeOptions(written: WrittenOptions, findings: Findings): string[] {
  const { values } = written;
  if (!values) return [];
  const { kind, key } = values.owner;
  const catalog = written.ingress ? ANNOTATIONS : SETTINGS;
  const options = Object.keys(values.byName).flatMap((name) => catalog.get(name) ?? []);
  return options.map((option) => {
    const field = fieldOf(values, option);
    for (const message of differencesOf(option, written)) {
      findings.add(kind, key, { severity: 'notice', reason: 'Differs', field, message });
    }
    if (written.translated.assumesSettings && option.risk === 'Critical' && !option.ignored) {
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

/** The whole name of the annotation or key that a field stands for. */
export function optionOfField(field: string): string | undefined {
  return /^(?:metadata\.annotations|data)\[(.*)\]$/s.exec(field)?.[1];
}

/**
 * The outcome of each annotation or key, by name. Those that could not be parsed are known only from their findings.
 */
export function outcomesOf(
  fieldsInUse: readonly string[],
  findings: readonly Finding[],
): Record<string, ObjectOutcome> {
  const unusable = findings.filter(
    (finding) => finding.asInNginx || finding.reason === 'NoEffect' || outcomeOf([finding]) !== 'same',
  );
  const fields = new Set([...fieldsInUse, ...unusable.map(({ field }) => field)]);
  const outcomes = [...fields].sort().flatMap((field): [string, ObjectOutcome][] => {
    const name = optionOfField(field);
    return name === undefined ? [] : [[name, outcomeOf(findings.filter((finding) => finding.field === field))]];
  });
  return Object.fromEntries(outcomes);
}
