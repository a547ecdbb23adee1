import { DEFAULT_ANNOTATIONS_PREFIX } from '../../ingress/controller-options.ts';
import { optionOfField } from './options.ts';
import { type Cause, IMPACTS, type ObjectReport } from './report.ts';
import { impactOf } from './verdicts.ts';

export function shortName(option: string): string {
  return option.replace(`${DEFAULT_ANNOTATIONS_PREFIX}/`, '');
}

/** The findings by their impact, reason and option: the worst first, and then the commonest. */
export function causesOf(objects: readonly ObjectReport[]): Cause[] {
  const causes = new Map<string, Cause>();
  for (const { name, findings } of objects) {
    for (const finding of findings) {
      const { reason, message } = finding;
      const [impact, option] = [impactOf(finding), optionOfField(finding.field)];
      const id = `${impact} ${reason} ${option}`;
      const cause = causes.get(id) ?? { impact, reason, option, message, objects: [] };
      if (cause.objects.at(-1) !== name) cause.objects.push(name);
      if (message !== cause.message) cause.isExample = true;
      causes.set(id, cause);
    }
  }
  // A guard that does nothing matters more than any other warning.
  const rank = ({ impact, reason }: Cause): number => IMPACTS.indexOf(impact) - (reason === 'IdleGuard' ? 0.5 : 0);
  return [...causes.values()].sort(
    (left, right) => rank(left) - rank(right) || right.objects.length - left.objects.length,
  );
}
