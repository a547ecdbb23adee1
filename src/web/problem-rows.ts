import { dateProblemsOf, defaultCertificateProblems } from '../answers/explain/certificate-problems.ts';
import type { ProblemSummary } from '../answers/explain/explanation.ts';
import type { Routing } from '../answers/explain/routing.ts';
import { summariseProblem } from '../answers/explain/summaries.ts';
import { listenerDateProblems, listenerSecretsOf } from '../answers/gateways/certificates.ts';
import { routesNaming } from '../answers/gateways/objects.ts';
import { ingressesNaming } from '../answers/ingresses/rules.ts';
import { type ObjectRef, ownerKey } from '../model/owner.ts';
import type { FileFault, Place } from '../sources/files/faults.ts';
import { byText, type Listing } from './paging.ts';
import type { PageSource } from './source.ts';

/** A problem, with its file and line if the objects come from files. */
type ProblemRow = ProblemSummary & Partial<Place>;

const SEVERITY_RANKS = { error: 0, warning: 1, notice: 2 };
const REFUSED = 'The file is refused; its last good contents, if it had any, stay in use.';
/** A file's fault is written as `field: reason. Fix.`, and the reason may quote any text. */
const REASON_AND_FIX = /^((?:"[^"]*"|[^"])*?\.) ([A-Z].*)$/s;

function fileProblemOf({ file, line, message: text }: FileFault): Omit<ProblemRow, 'severity' | 'reason'> {
  const [, message = text, fix = 'Correct the file.'] = REASON_AND_FIX.exec(text) ?? [];
  return { object: `File ${file}`, field: '', message, fix, file, line };
}

function refusalOf(fault: FileFault): ProblemRow {
  const problem = fileProblemOf(fault);
  return { ...problem, severity: 'error', reason: 'InvalidFile', message: `${problem.message} ${REFUSED}` };
}

function duplicateKeyOf(fault: FileFault): ProblemRow {
  return { ...fileProblemOf(fault), severity: 'warning', reason: 'DuplicateKey' };
}

/** The model's problems, and those that it cannot hold: of files, of flags, and of certificates' dates. */
export function problemsOf({ routing, files }: PageSource, now: number): ProblemRow[] {
  return [
    ...(files?.faults ?? []).map(refusalOf),
    ...(files?.duplicateKeys ?? []).map(duplicateKeyOf),
    ...defaultCertificateProblems(routing, now),
    ...[...routing.model.problems.values()].flat().map(summariseProblem),
    ...[...routing.served.entries()].flatMap(([key]) => dateProblemsOf(routing, key, now)),
    ...listenerDateProblems(listenerSecretsOf(routing), now),
  ];
}

function worstFirst(left: ProblemRow, right: ProblemRow): number {
  // What a refused file holds is not being served, which may explain the rest.
  const rankOf = ({ reason, severity }: ProblemRow): number =>
    reason === 'InvalidFile' ? -1 : SEVERITY_RANKS[severity];
  return rankOf(left) - rankOf(right) || byText(left.object, right.object);
}

function withPlace({ files }: PageSource, problem: ProblemRow): ProblemRow {
  const [kind = '', key = ''] = problem.object.split(' ');
  return { ...problem, ...files?.locate(kind, key, problem.field) };
}

function objectsNaming(routing: Routing, name: string): ObjectRef[] {
  const ingresses = ingressesNaming(routing, name).map((key) => ({ kind: 'Ingress', key }));
  return [...ingresses, ...routesNaming(routing.objects, name)];
}

function ownedBy(objects: readonly ObjectRef[]): (problem: ProblemRow) => boolean {
  const owners = new Set(objects.map(ownerKey));
  return ({ object }) => owners.has(object);
}

export function problemListing(source: PageSource, now: number): Listing<ProblemRow, ProblemRow> {
  return {
    items: problemsOf(source, now).sort(worstFirst),
    textOf: (problem) => Object.values(problem).join(' '),
    aboutObject: (object) => ownedBy([object]),
    concerning: ({ question }) => ownedBy(objectsNaming(source.routing, question.serverName)),
    rowOf: (problem) => withPlace(source, problem),
  };
}
