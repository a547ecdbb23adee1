import { STATUS_CODES } from 'node:http';
import { CATCH_ALL } from '../../model/host.ts';
import { someOf } from '../terminal.ts';
import { takesEveryPath } from './describe-match.ts';
import type {
  BackendSummary,
  Check,
  Explanation,
  Loser,
  MatchSummary,
  PolicySummary,
  Replaced,
  RequestOutcome,
  RuleSummary,
  TlsSummary,
} from './explanation.ts';

/** A part of an explanation in words, for the terminal and the page alike. */
export interface Section {
  title: string;
  lines: string[];
}

const MAX_PODS = 8;

const HOST_MATCHES = {
  exact: (name: string) => name,
  wildcard: (name: string) => `${name}, a wildcard`,
  'catch-all': () => 'no host has this name, so the rules without a host apply',
};

function requestLines({ method, url, clientAddress, normalisedPath }: Explanation['request']): string[] {
  const sentPath = url.replace(/^\w+:\/\/[^/]*|\?.*/g, '');
  const differs = normalisedPath !== undefined && normalisedPath !== sentPath;
  return [`${method} ${url} from ${clientAddress}`, ...(differs ? [`matched as ${normalisedPath}`] : [])];
}

function tlsLines(tls: TlsSummary): string[] {
  if (tls.mode !== 'terminate') return [];
  const { secret, fault, source, names, expires } = tls.certificate;
  const served = {
    secret: `the certificate in the Secret ${secret}`,
    default: 'the default certificate',
    generated: "Portico's self-signed certificate",
  }[source];
  const lines = [expires ? `${served}, for ${someOf(names)}, valid until ${expires.slice(0, 10)}` : served];
  if (fault) lines.push(`it stands in for the Secret ${secret}, which ${fault}`);
  if (tls.expired) lines.push('it has expired');
  if (tls.notYetValid) lines.push('it is not valid yet');
  if (!tls.coversName) lines.push(`it does not cover ${tls.serverName}, so clients will object`);
  if (tls.asksForClientCertificate) lines.push('the client is asked for a certificate');
  return lines;
}

function ruleLines(rule: RuleSummary | undefined, matched: MatchSummary): string[] {
  const paths = `${matched.path} (${matched.kind})`;
  if (rule && !rule.ingress) return [`${paths} of the ${rule.object}`];
  if (rule?.service) {
    const written = rule.path === matched.path ? '' : `, for the rule ${rule.path}`;
    return [`${paths}${written} of the ${rule.object}, to ${rule.service}`];
  }
  if (!takesEveryPath(matched)) {
    return [`none; ${paths} is a route of the ${rule?.object ?? 'host'}`];
  }
  return rule ? [`none; the settings of the ${rule.object} apply`] : [];
}

function policyLine({ name, fields }: PolicySummary): string {
  return `${name} sets ${fields.join(', ') || 'nothing that holds here'}`;
}

function checkLine({ result, detail, policies }: Check): string {
  return `${result}: ${detail}${policies ? ` (RoutePolicy ${policies.join(', ')})` : ''}`;
}

function backendLines({ name, percent, canary, pods, notes = [] }: BackendSummary): string[] {
  const where = pods ? `: ${someOf(pods, MAX_PODS) || 'no ready pod'}` : '';
  return [`${percent}% ${name}${canary ? ' (canary)' : ''}${where}`, ...notes.map((note) => `  ${note}`)];
}

function outcomeSections(outcome: RequestOutcome): Section[] {
  const result = (...lines: (string | undefined)[]): Section => {
    return { title: 'Result', lines: lines.filter((line) => line !== undefined) };
  };
  if (outcome.kind === 'no-connection') return [result(`the handshake is refused: ${outcome.cause}`)];
  if (outcome.kind === 'reply') {
    const { status, cause, location, errorPage } = outcome;
    const answer = `${status} ${STATUS_CODES[status] ?? ''}`.trim();
    const page = errorPage && `the client gets the error page of ${errorPage} instead`;
    return [result(`${answer}: ${cause}`, location && `Location: ${location}`, page)];
  }
  const backends = { title: 'Backends', lines: outcome.backends.flatMap(backendLines) };
  if (outcome.kind === 'passthrough') {
    const how = outcome.isDecrypted ? 'decrypted and passed on unread' : 'passed on without being decrypted';
    const rule = { title: 'Rule', lines: outcome.object ? [`the ${outcome.object}`] : [] };
    return [rule, result(`the connection is ${how}`), backends];
  }
  const { path, host, cause, mirror, intercepted, otherwise } = outcome;
  const pages = intercepted && `an answer of ${intercepted.join(', ')} is replaced by an error page`;
  return [
    result(`forwarded as ${path} with Host: ${host}`, cause, mirror && `a copy goes to ${mirror}`, pages),
    backends,
    { title: 'Otherwise', lines: otherwise.map((other) => `${other.backends.join(', ')} when ${other.when}`) },
  ];
}

function replacedLines({ status, cause, restartsAt, statusIfSuccessful }: Replaced): string[] {
  const lines = [`${status}: ${cause}`];
  if (restartsAt) lines.push(`a snippet's error_page starts the request again at ${restartsAt}`);
  if (statusIfSuccessful) lines.push(`a success there reaches the client as ${statusIfSuccessful}`);
  return lines;
}

function loserLine({ host, ingress, object = ingress, path = '', reason }: Loser): string {
  const place = host === CATCH_ALL ? `${path} without a host` : host + path;
  return `${place}${object ? ` of ${object}` : ''}: ${reason}`;
}

export function sectionsOf(explanation: Explanation): Section[] {
  const { request, gateway, tls, host, rule, matched, checks, replaced, outcome, idleCanary, losers, problems } =
    explanation;
  const problemLines = problems.map(({ severity, object, field, message, fix }) => {
    return `${severity}: ${object}${field && `, ${field}`}: ${message} ${fix}`;
  });
  return [
    { title: 'Request', lines: requestLines(request) },
    { title: 'Gateway', lines: gateway ? [gateway] : [] },
    { title: 'TLS', lines: tls ? tlsLines(tls) : [] },
    { title: 'Host', lines: host ? [HOST_MATCHES[host.match](host.name)] : [] },
    { title: 'Rule', lines: matched ? ruleLines(rule, matched) : [] },
    { title: 'Policies', lines: (explanation.policies ?? []).map(policyLine) },
    { title: 'Checks', lines: checks.map(checkLine) },
    { title: 'Replaced', lines: replaced ? replacedLines(replaced) : [] },
    ...outcomeSections(outcome),
    { title: 'Canary', lines: idleCanary ? [`${idleCanary.ingress} gets no traffic: ${idleCanary.cause}`] : [] },
    { title: 'Not chosen', lines: losers.map(loserLine) },
    { title: 'Problems', lines: problemLines },
  ].filter(({ lines }) => lines.length > 0);
}
