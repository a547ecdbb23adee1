import type { Problem } from '../../model/problem.ts';
import type { AccessLog } from '../../model/telemetry.ts';
import { ValueError } from '../../references/value-error.ts';
import { annotation, setting } from '../options/option.ts';
import { boolean, headerValue, listOf, oneLine, oneOf } from '../options/parsers.ts';
import { problemWith, type Values, valueIn } from '../options/values.ts';
import { buildLoggedChoice } from '../variables/logged-maps.ts';
import { meaningOf, template, unknownVariable } from '../variables/template.ts';
import { allowsUnderscores } from './connections.ts';

const DEFAULT_FORMAT = [
  '$remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent "$http_referer" "$http_user_agent"',
  '$request_length $request_time [$proxy_upstream_name] [$proxy_alternative_upstream_name] $upstream_addr',
  '$upstream_response_length $upstream_response_time $upstream_status $req_id',
].join(' ');

export const accessLogOptions = {
  enable: annotation('enable-access-log', {
    parse: boolean,
    default: 'true',
    help: '`false` leaves the routes out of the log.',
  }),
  disable: setting('disable-access-log', { parse: boolean, default: 'false', help: 'Turns the access log off.' }),
  disableHttp: setting('disable-http-access-log', {
    parse: boolean,
    default: 'false',
    help: 'The same as `disable-access-log`.',
  }),
  format: setting('log-format-upstream', {
    parse: (text) => template(oneLine(text)),
    default: DEFAULT_FORMAT,
    help: 'The format of a line. A variable that is not known here is written as missing.',
    differs: 'After retries, only `$upstream_addr` and `$upstream_status` list every attempt.',
  }),
  escapeJson: setting('log-format-escape-json', { parse: boolean, default: 'false', help: 'Escapes values for JSON.' }),
  escapeNone: setting('log-format-escape-none', { parse: boolean, default: 'false', help: 'Escapes nothing.' }),
  skip: setting('skip-access-log-urls', { parse: listOf(headerValue), help: 'URIs that are not logged.' }),
  defaultBackend: setting('enable-access-log-for-default-backend', {
    parse: boolean,
    default: 'false',
    help: 'Logs the requests that no Ingress serves.',
  }),
  errorLevel: setting('error-log-level', {
    parse: oneOf('debug', 'info', 'notice', 'warn', 'error', 'crit', 'alert', 'emerg'),
    default: 'notice',
    help: '`crit` and above turn off the lines that say why a request failed.',
    differs: 'The lower levels add nothing.',
  }),
};

const options = accessLogOptions;

export function hasAccessLog(settings: Values): boolean {
  return !valueIn(settings, options.disable) && !valueIn(settings, options.disableHttp);
}

export function hasErrorLog(settings: Values): boolean {
  return !['crit', 'alert', 'emerg'].includes(valueIn(settings, options.errorLevel));
}

function loggedMeaningOf(name: string, settings: Values): AccessLog['format'] {
  const scope = { forResponse: 'log', allowsUnderscores: allowsUnderscores(settings) } as const;
  const meaning = meaningOf(name, scope);
  if (meaning) return meaning;
  const choice = buildLoggedChoice(name, settings, scope);
  if (!choice) throw new ValueError(unknownVariable(name), 'Remove it.');
  return [choice];
}

export function accessLogOf(settings: Values, problems: Problem[]): AccessLog | undefined {
  if (!hasAccessLog(settings)) return undefined;
  const isJson = valueIn(settings, options.escapeJson);
  const format = valueIn(settings, options.format).flatMap((part) => {
    try {
      return typeof part === 'string' ? [part] : loggedMeaningOf(part.name, settings);
    } catch (error) {
      if (!(error instanceof ValueError)) throw error;
      const message = `The value ${error.message}. That is written as missing.`;
      problems.push(problemWith(settings, options.format, 'Unsupported', message, error.fix));
      return [isJson ? '' : '-'];
    }
  });
  const escaping = valueIn(settings, options.escapeNone) ? 'none' : 'hex';
  return { format, escape: isJson ? 'json' : escaping, skipUris: valueIn(settings, options.skip) ?? [] };
}
