import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import { VERSION } from '../../support/version.ts';
import type { CheckReport } from './report.ts';
import { type Result, resultsOf } from './results.ts';

const SCHEMA = 'https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json';
const LEVELS = { error: 'error', warning: 'warning', notice: 'note' } as const;

/** In a message, SARIF takes braces for placeholders and brackets for links. */
function messageOf(text: string): { text: string } {
  return { text: text.replace(/[{}]/g, '$&$&').replaceAll('](', '] (') };
}

function uriOf(path: string): string {
  return isAbsolute(path) ? pathToFileURL(path).href : path.toWellFormed().split('/').map(encodeURIComponent).join('/');
}

function locationOf({ object, finding: { line }, path }: Result): object {
  const physicalLocation = path && { artifactLocation: { uri: uriOf(path) }, region: { startLine: line ?? 1 } };
  const logical = { fullyQualifiedName: `${object.kind} ${object.name}`, kind: 'resource' };
  return { physicalLocation, logicalLocations: [logical] };
}

/** The report as a SARIF 2.1.0 log, with a rule for each reason. */
export function checkSarif(report: CheckReport): object {
  const found = resultsOf(report);
  const reasons = [...new Set(found.map(({ finding }) => finding.reason))];
  const rules = reasons.map((id) => ({
    id,
    shortDescription: { text: id.replace(/(?<=.)[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`) },
  }));
  const results = found.map((result) => ({
    ruleId: result.finding.reason,
    ruleIndex: reasons.indexOf(result.finding.reason),
    level: LEVELS[result.finding.severity],
    message: messageOf(result.text),
    locations: [locationOf(result)],
    properties: { verdict: result.object.verdict },
  }));
  const notifications = report.notes.map((note) => ({ level: 'note', message: messageOf(note) }));
  const run = {
    tool: { driver: { name: 'Portico', version: VERSION, rules } },
    invocations: [{ executionSuccessful: true, toolExecutionNotifications: notifications }],
    results,
  };
  return { $schema: SCHEMA, version: '2.1.0', runs: [run] };
}
