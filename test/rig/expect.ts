// Compares responses with a step's `expect`. Each check returns a description of every difference.
import type { IncomingHttpHeaders } from 'node:http';
import type { Expectations, Wanted } from './case-spec.ts';
import type { Echo, Seen } from './echo.ts';

export interface Observed {
  status?: number | string;
  headers?: IncomingHttpHeaders;
  trailers?: IncomingHttpHeaders;
  body?: string;
  fingerprint?: string;
  seen?: Seen;
}

export interface Context {
  echoOf(backend: string): Echo;
  certificateName(fingerprint?: string): string | undefined;
}

function differs(label: string, actual: unknown, wanted: Wanted | undefined): string[] {
  if (wanted === undefined) return [];
  const got = actual === undefined ? null : [actual].flat().join(', ');
  const holds = (one: unknown): boolean => {
    if (one === null || got === null) return one === got;
    const text = String(one);
    return text.startsWith('~') ? new RegExp(text.slice(1)).test(got) : got === text;
  };
  return [wanted].flat().some(holds) ? [] : [`${label} is ${JSON.stringify(got)}, expected ${JSON.stringify(wanted)}`];
}

function headersDiffer(label: string, actual: IncomingHttpHeaders = {}, wanted: Record<string, Wanted> = {}): string[] {
  return Object.entries(wanted).flatMap(([name, value]) =>
    differs(`${label} ${name}`, actual[name.toLowerCase()], value),
  );
}

function seenDiffers(seen: Seen | undefined, expect: Expectations): string[] {
  if (expect.saw && !seen) return ['no backend was reached'];
  return [
    ...differs('backend', seen?.backend, expect.backend),
    ...differs('method at the backend', seen?.method, expect.method),
    ...differs('path at the backend', seen?.path, expect.path),
    ...differs('body size at the backend', seen?.bodyBytes, expect.bodyBytes),
    ...differs('SNI at the backend', seen?.sni, expect.sni),
    ...differs('text at the backend', seen?.text, expect.text),
    ...headersDiffer('request header', seen?.headers, expect.saw),
  ];
}

function responseDiffers(response: Observed, expect: Expectations, context: Context): string[] {
  return [
    ...differs('status', response.status, expect.status),
    ...seenDiffers(response.seen, expect),
    ...headersDiffer('response header', response.headers, expect.headers),
    ...headersDiffer('trailer', response.trailers, expect.trailers),
    ...differs('body', response.body, expect.body),
    ...differs('certificate', context.certificateName(response.fingerprint), expect.cert),
  ];
}

function askedDiffers(asked: Expectations['asked'] = {}, context: Context): string[] {
  return Object.entries(asked).flatMap(([name, expect]) => {
    const { last, count } = context.echoOf(name);
    if (expect === null) return last ? [`${name} was asked`] : [];
    if (!last && expect.count === undefined) return [`${name} was not asked`];
    const found = [...differs('the number of requests', count, expect.count), ...seenDiffers(last, expect)];
    return found.map((difference) => `${name}: ${difference}`);
  });
}

function sharesDiffer(keys: unknown[], wanted: Expectations['share'] = {}): string[] {
  return Object.entries(wanted).flatMap(([key, [low, high]]) => {
    const share = keys.filter((one) => String(one) === key).length / keys.length;
    if (share >= low && share <= high) return [];
    return [`the share of ${key} is ${share.toFixed(3)}, expected ${low} to ${high}`];
  });
}

export function assertResponses(responses: Observed[], expect: Expectations, context: Context): void {
  const statuses = responses.map((response) => response.status);
  const backends = responses.map((response) => response.seen?.backend);
  const pods = new Set(responses.flatMap((response) => response.seen?.pod ?? []));
  const found = new Set([
    ...responses.flatMap((response) => responseDiffers(response, expect, context)),
    ...askedDiffers(expect.asked, context),
    ...sharesDiffer(backends, expect.share),
    ...sharesDiffer(statuses, expect.statusShare),
    ...differs('the number of pods', pods.size, expect.pods),
  ]);
  if (found.size > 0) throw new Error([...found].slice(0, 4).join('; '));
}
