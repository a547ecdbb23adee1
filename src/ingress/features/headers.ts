import { type HeaderEdit, removeHeader, setHeader } from '../../model/headers.ts';
import type { Text } from '../../model/text.ts';
import { weightOf } from '../../model/weight.ts';
import { tooLong, ValueError } from '../../references/value-error.ts';
import { editableRequestHeader, FRAMING_HEADERS } from '../../route-parts/header-names.ts';
import { oncePerObject } from '../../support/once-per-object.ts';
import { annotation, type Option, setting } from '../options/option.ts';
import { boolean, headerName, headerValue, listOf, objectName, within } from '../options/parsers.ts';
import type { Context } from '../routes/context.ts';
import type { RouteContext } from '../routes/route-context.ts';
import { resolve, splitTemplate } from '../variables/template.ts';

export const headerOptions = {
  custom: annotation('custom-headers', {
    parse: objectName,
    names: 'ConfigMap',
    guards: true,
    risk: 'Medium',
    help: 'A ConfigMap whose entries replace response headers. Each must be in `global-allowed-response-headers`.',
  }),
  allowedCustom: setting('global-allowed-response-headers', {
    parse: listOf(headerName),
    help: 'The headers that `custom-headers` may set.',
  }),
  request: setting('proxy-set-headers', {
    parse: objectName,
    names: 'ConfigMap',
    help: 'A ConfigMap whose entries are set on every request. Values may hold variables.',
  }),
  response: setting('add-headers', {
    parse: objectName,
    names: 'ConfigMap',
    help: 'A ConfigMap whose entries are set on every response. Values may hold variables.',
  }),
  hidden: setting('hide-headers', { parse: listOf(headerName), help: 'Headers removed from every response.' }),
  backendServer: setting('allow-backend-server-header', {
    parse: boolean,
    default: 'false',
    help: "Passes on the backend's Server header.",
  }),
  originalUri: setting('proxy-add-original-uri-header', {
    parse: boolean,
    default: 'false',
    help: 'Sends X-Original-URI to backends.',
  }),
};

const MAX_HEADERS = 100;

/** Sorted once for each ConfigMap, since every route asks for the names and there may be a hundred thousand. */
const headerNames = oncePerObject((data: Record<string, string>) => Object.keys(data).sort());

/** Sets a header for each entry of the ConfigMap that the option names. */
export function headersFromConfigMap(
  context: Context,
  option: Option<string | undefined>,
  toText: (value: string, name: string) => Text,
): HeaderEdit[] {
  const edits = context.use(option, (reference) => {
    const { key, data } = context.named(option, reference);
    const names = headerNames(data);
    if (names.length > MAX_HEADERS)
      throw tooLong(`names the ConfigMap ${key}, which has more than ${MAX_HEADERS} entries`);
    context.env.allowance.spend(weightOf(data));
    return names.flatMap((written) => {
      try {
        return within(`names the ConfigMap ${key}, whose entry "${written}"`, () => {
          const name = editableRequestHeader(headerName(written));
          return [setHeader(name, ...toText(headerValue(data[written]?.trim() ?? ''), name))];
        });
      } catch (error) {
        if (!(error instanceof ValueError)) throw error;
        context.fail(option, error);
        return [];
      }
    });
  });
  return edits ?? [];
}

export function globalRequestHeaders(context: RouteContext): HeaderEdit[] {
  const originalUri = context.value(headerOptions.originalUri) ? [setHeader('x-original-uri', { fact: 'rawUri' })] : [];
  return [
    ...originalUri,
    ...headersFromConfigMap(context, headerOptions.request, (value) => context.text(splitTemplate(value))),
  ];
}

const WITHOUT_SERVER = [removeHeader('server')];

export function globalResponseHeaders(context: RouteContext): readonly HeaderEdit[] {
  const scope = { ...context.scope, forResponse: 'headers' } as const;
  const hidden = (context.value(headerOptions.hidden) ?? []).filter(
    (name) => !FRAMING_HEADERS.test(name) && name !== 'host',
  );
  const added = headersFromConfigMap(context, headerOptions.response, (value) => resolve(splitTemplate(value), scope));
  const server = context.value(headerOptions.backendServer) ? [] : WITHOUT_SERVER;
  return hidden.length + added.length === 0 ? server : [...server, ...hidden.map(removeHeader), ...added];
}

export function customResponseHeaders(context: Context): HeaderEdit[] {
  return headersFromConfigMap(context, headerOptions.custom, (value, name) => {
    if (context.value(headerOptions.allowedCustom)?.includes(name)) return [value];
    throw new ValueError('is not an allowed header', "Add it to the ConfigMap's global-allowed-response-headers.");
  });
}
