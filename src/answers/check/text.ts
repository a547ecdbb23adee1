import { isOfGatewayApi } from '../gateways/objects.ts';
import { counted, joinSections, noteLines, paint, printable, WIDTH, wrapped } from '../terminal.ts';
import { withoutAbsent } from './absent.ts';
import { migrationLines } from './migration.ts';
import { type CheckReport, type ControllerReport, VERDICTS } from './report.ts';
import { fullListing, shortListing, VERDICT_WORDS } from './text-objects.ts';
import { summaryLines } from './text-summary.ts';

/** Two screens. A longer report lists only the worst objects. */
const MOST_LINES = 100;
/** Up to this many objects are listed in full, however long that is. */
const FEW_OBJECTS = 10;
const LEAST_ROOM = 20;
const MOST_CLASS_LINES = 3;

const SHORTENED = 'The report is shortened. Add --full for every object and finding, or --only REASON for one cause.';

export interface TextOptions {
  /** Lists every object, however long that is. */
  full?: boolean;
  /** Some findings are filtered out, so an object that is left without any is of no interest. */
  isFiltered?: boolean;
  /** Missing Services and Secrets were asked for by their reason. */
  listsAbsent?: boolean;
}

function controllerLine({ workload, ingressClass, configMap, assumesSettings, ingresses }: ControllerReport): string {
  const sources = [
    workload && `the flags of ${workload}`,
    !assumesSettings && configMap && `the ConfigMap ${configMap}`,
  ];
  const used = sources.filter(Boolean).join(' and ');
  return printable(`Class ${ingressClass}: ${counted(ingresses, 'Ingress')}${used && `, with ${used}`}.`);
}

/** Files may name many classes, of which nothing is known but the name. */
function controllerLines(controllers: readonly ControllerReport[]): string[] {
  const bare = controllers.filter(({ workload, assumesSettings }) => !workload && assumesSettings);
  if (bare.length <= MOST_CLASS_LINES) return controllers.map(controllerLine);
  const counts = bare.map(({ ingressClass, ingresses }) => `${ingressClass} (${ingresses})`);
  return [
    ...controllers.filter((controller) => !bare.includes(controller)).map(controllerLine),
    ...wrapped(printable(`Ingresses by class: ${counts.join(', ')}.`), WIDTH),
  ];
}

function generalLines({ generalDifferences, totals }: CheckReport): string[] {
  if (totals.ingresses === totals.verdicts.skipped) return [];
  return wrapped(`Whatever the manifests say (docs/differences.md): ${generalDifferences.join('; ')}.`, WIDTH);
}

function findingsLine({ errors, warnings, notices, suppressed, hidden }: CheckReport['totals']): string {
  const findings = [
    `${counted(errors, 'error')}, ${counted(warnings, 'warning')}, ${counted(notices, 'notice')}`,
    ...(hidden > 0 ? [`${hidden.toLocaleString('en')} of them not shown`] : []),
    ...(suppressed > 0 ? [`${suppressed.toLocaleString('en')} more on an ignore list`] : []),
  ];
  return paint('bold', `${findings.join('; ')}.`);
}

export function totalLines(totals: CheckReport['totals']): string[] {
  const { ingresses, verdicts } = totals;
  const parts = VERDICTS.filter((verdict) => verdicts[verdict] > 0).map((verdict) => {
    const words = verdict === 'differs' ? 'different' : VERDICT_WORDS[verdict][0];
    return `${verdicts[verdict].toLocaleString('en')} ${words}`;
  });
  return [`${counted(ingresses, 'Ingress')}${parts.length > 0 ? `: ${parts.join(', ')}` : ''}.`, findingsLine(totals)];
}

export function checkText(report: CheckReport, { full, isFiltered, listsAbsent }: TextOptions = {}): string {
  const { cluster, controllers, notes, migrations, totals } = report;
  const hasOnlyGateways =
    totals.ingresses === 0 && report.objects.some(({ kind, name }) => isOfGatewayApi({ kind, key: name }));
  const classes = hasOnlyGateways ? [] : controllerLines(controllers);
  const head = [...(cluster ? [printable(`Cluster ${cluster}`)] : []), ...classes];
  const tail = [
    noteLines(notes),
    migrations.flatMap(migrationLines).map(printable),
    isFiltered ? [] : generalLines(report),
    summaryLines(report.objects),
    hasOnlyGateways ? [findingsLine(totals)] : totalLines(totals),
  ];
  const told = listsAbsent ? report.objects : withoutAbsent(report.objects);
  const objects = isFiltered ? told.flatMap((one) => (one.findings.length > 0 ? { ...one, options: {} } : [])) : told;
  const whole = joinSections([head, fullListing(objects), ...tail]);
  if (full || objects.length <= FEW_OBJECTS || lineCount(whole) <= MOST_LINES) return whole;
  const around = (listing: string[]): string => joinSections([head, listing, [SHORTENED], ...tail]);
  const room = Math.max(LEAST_ROOM, MOST_LINES - lineCount(around([])) - 1);
  return around(shortListing(objects, room));
}

function lineCount(text: string): number {
  return text.split('\n').length;
}
