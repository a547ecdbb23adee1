import type { AccessLog, Telemetry } from '../../model/telemetry.ts';
import { variablesWithin } from '../../model/telemetry.ts';
import type { Variable } from '../../model/text.ts';
import type { AccessLogFilter, AccessLog as EnvoyAccessLog } from '../api/generated.ts';
import { extension } from '../api/pack.ts';
import { celBytes, celFormat, celString } from '../formats/cel.ts';
import { spellingOf } from '../formats/facts.ts';
import { escapeFormat } from '../formats/formats.ts';
import { hasSpellings, streamFormatOf } from '../formats/variables.ts';
import { INTERNAL } from '../internal-headers.ts';
import { METADATA, UNLOGGED_ROUTE } from '../names.ts';
import { choiceValue } from './logged-choices.ts';
import { extractOf, KEPT_HEADERS, keptBytes, sent, sentWithEither, sourceHeaderOf } from './logged-headers.ts';

/** CEL for text that a client or a backend chose. */
function foreignText(variable: Variable): string | undefined {
  if (variable.fact === 'responseHeader') return `response.headers[${celString(variable.name)}]`;
  const { logged } = spellingOf(variable);
  if (logged && 'foreign' in logged) return logged.foreign;
  const header = sourceHeaderOf(variable);
  if (header === undefined) return undefined;
  const regex = extractOf(variable)?.[1];
  if (hasSpellings(variable)) return sentWithEither(header, variable.name.replaceAll('-', '_'));
  if (regex === undefined) return sent(header);
  const part = `re.extract(${sent(header)},${celString(regex)},'\\\\1')`;
  return variable.fact === 'host' ? `${part}.lowerAscii()` : part;
}

const ESCAPES: Record<AccessLog['escape'], [from: string, to: string][]> = {
  hex: [
    ['\\', '\\x5C'],
    ['"', '\\x22'],
  ],
  json: [
    ['\\', '\\\\'],
    ['"', '\\"'],
    ['\t', '\\t'],
  ],
  none: [],
};

/** A format for what a CEL expression gives, which cannot end the quotes around it. */
export function escapedFormat(text: string, escaping: AccessLog['escape']): string {
  const replacements = ESCAPES[escaping].map(([from, to]) => `.replace(${celString(from)},${celString(to)})`);
  return celFormat(text + replacements.join(''));
}

/** Without labels it is empty, where a missing value would be written as a dash. */
function backendLabelOrEmpty(name: string): string {
  const labels = `xds.cluster_metadata.filter_metadata.${METADATA}`;
  return celFormat(`has(xds.cluster_metadata)&&has(${labels})?${labels}.${name}:''`);
}

function formatOf(variable: Variable, escaping: AccessLog['escape']): string {
  const { logged } = spellingOf(variable);
  if (logged && 'format' in logged) return logged.format(escaping === 'hex' ? '-' : '');
  if (variable.fact === 'backendLabel') return backendLabelOrEmpty(variable.name);
  const text = foreignText(variable);
  if (text !== undefined) return escapedFormat(text, escaping);
  // Basic auth leaves the user there. Any other fact is then written as missing.
  return streamFormatOf(variable) ?? `%DYNAMIC_METADATA(${METADATA}:${variable.fact})%`;
}

export function headersKeptFor({ format, skipUris }: AccessLog): string[] {
  const read = variablesWithin(format).map(sourceHeaderOf);
  return KEPT_HEADERS.filter((header) => read.includes(header) || (header === INTERNAL.uri && skipUris.length > 0));
}

export function onlyIf(expression: string): AccessLogFilter {
  return {
    extension_filter: extension('cel', 'envoy.extensions.access_loggers.filters.cel.v3.ExpressionFilter', {
      expression,
    }),
  };
}

export const statusIs = (default_value: number): AccessLogFilter => ({
  status_code_filter: { comparison: { value: { default_value } } },
});

export const IS_FAILURE: AccessLogFilter = {
  status_code_filter: { comparison: { op: 'GE', value: { default_value: 500 } } },
};

export const IS_GRPC: AccessLogFilter = {
  header_filter: { header: { name: 'content-type', string_match: { prefix: 'application/grpc' } } },
};

/** By Envoy's response flags, of which one is enough. */
export const flagged = (...flags: string[]): AccessLogFilter => ({ response_flag_filter: { flags } });

function conditionOf({ skipUris }: AccessLog): string {
  const isLogged = `(!has(xds.route_name)||xds.route_name!=${celString(UNLOGGED_ROUTE)})`;
  if (skipUris.length === 0) return isLogged;
  // A filter's CEL has no conversions, so it compares bytes.
  const skipped = skipUris.map(celBytes);
  return `${isLogged}&&!(${keptBytes(INTERNAL.uri)} in [${skipped.join(',')}])`;
}

export const CEL_WITH_STRINGS = extension('cel', 'envoy.extensions.formatter.cel.v3.Cel', {
  cel_config: { enable_string_conversion: true, enable_string_concat: true, enable_string_functions: true },
});

export function accessLogsOf({ accessLog: log }: Telemetry): EnvoyAccessLog[] {
  if (!log) return [];
  const parts = log.format.map((part) => {
    if (typeof part === 'string') return escapeFormat(part);
    return 'cases' in part ? escapedFormat(choiceValue(part), log.escape) : formatOf(part, log.escape);
  });
  const log_format = {
    text_format_source: { inline_string: `${parts.join('')}\n` },
    omit_empty_values: log.escape !== 'hex',
    formatters: [CEL_WITH_STRINGS],
  };
  const logger = extension('stdout', 'envoy.extensions.access_loggers.stream.v3.StdoutAccessLog', { log_format });
  return [{ ...logger, filter: onlyIf(conditionOf(log)) }];
}
