import type { AddressRule } from '../../model/access.ts';
import { type HeaderEdit, setHeader } from '../../model/headers.ts';
import type { Text } from '../../model/text.ts';
import { ValueError } from '../../references/value-error.ts';
import { editableRequestHeader, FRAMING_HEADERS } from '../../route-parts/header-names.ts';
import { ownEntry } from '../../support/own-entry.ts';
import { cidr, headerName, headerValue, oneLine, oneOf, onOff, size } from '../options/parsers.ts';
import { resolve, splitTemplate, type VariableScope } from '../variables/template.ts';
import type { Definitions } from './definitions.ts';
import { ERROR_PAGE_DIRECTIVES, type ErrorPageEffects } from './error-page.ts';
import { moreArguments } from './headers-more.ts';
import { INTAKE_DIRECTIVES, type IntakeEffects } from './intake.ts';
import { parseLimitReq, type ZoneLimit } from './limit-req.ts';
import { RESPONSE_DIRECTIVES, type ResponseEffects } from './response.ts';
import { RESPONSE_HEADER_DIRECTIVES, type ResponseHeaderEffects } from './response-headers.ts';
import { type Directive, translating } from './syntax.ts';

/** What the directives of a block ask for, apart from deciding where the request goes. */
export interface Effects extends ErrorPageEffects, IntakeEffects, ResponseEffects, ResponseHeaderEffects {
  requestHeaders: HeaderEdit[];
  addressRules: AddressRule[];
  /**
   * Set if `addressRules` come from a nested block. They then replace the annotations' lists instead of following them.
   */
  replacesLists?: true;
  satisfy?: 'all' | 'any';
  authority?: Text;
  maxBodyBytes?: number;
  /** What the names of the request headers to remove begin with. */
  clearedPrefixes?: string[];
  unlogged?: true;
  /** From `limit_req`, which a block with any of its own does not inherit. */
  zoneLimits?: ZoneLimit[];
  isDryRun?: boolean;
  /** From `auth_basic off` and `auth_request off`. */
  withoutBasicAuth?: true;
  withoutExternalAuth?: true;
}

export function noEffects(): Effects {
  return { requestHeaders: [], responseHeaders: [], addedHeaders: [], addressRules: [] };
}

/** The effects inside a block, given those around it. */
export function inherit(outer: Effects, inner: Effects): Effects {
  return {
    ...outer,
    ...inner,
    requestHeaders: [...outer.requestHeaders, ...inner.requestHeaders],
    ...(outer.clearedPrefixes && { clearedPrefixes: [...outer.clearedPrefixes, ...(inner.clearedPrefixes ?? [])] }),
    responseHeaders: [...outer.responseHeaders, ...inner.responseHeaders],
    addedHeaders: inner.addedHeaders.length > 0 ? inner.addedHeaders : outer.addedHeaders,
    addressRules: inner.addressRules.length > 0 ? inner.addressRules : outer.addressRules,
  };
}

function textOf(written: string, scope: VariableScope): Text {
  return resolve(splitTemplate(headerValue(oneLine(written))), scope);
}

function setRequestHeader(effects: Effects, written: string, value: string, scope: VariableScope): void {
  const name = headerName(written);
  if (FRAMING_HEADERS.test(name)) return;
  const text = textOf(value, scope);
  if (name === 'host') effects.authority = text;
  else effects.requestHeaders.push(setHeader(editableRequestHeader(name), ...text));
}

/** Nothing for a directive with `-t` or `-r`, which `asTests` has turned into conditions. */
function unconditionalFields(args: string[]): [name: string, value: string][] {
  const { fields, types, flags } = moreArguments(args, 'tr');
  return types || flags ? [] : fields;
}

type Apply = (effects: Effects, args: string[], scope: VariableScope, definitions: Definitions) => void;

const address =
  (allow: boolean): Apply =>
  (effects, [range = '']) => {
    effects.addressRules.push({ allow, ranges: range === 'all' ? 'all' : [cidr(range)] });
  };
const proxySet: Apply = (effects, [name = '', value = ''], scope) => setRequestHeader(effects, name, value, scope);

const DIRECTIVES: Record<string, Apply> = {
  ...ERROR_PAGE_DIRECTIVES,
  ...INTAKE_DIRECTIVES,
  ...RESPONSE_DIRECTIVES,
  ...RESPONSE_HEADER_DIRECTIVES,
  allow: address(true),
  deny: address(false),
  satisfy(effects, [mode = '']) {
    effects.satisfy = oneOf('all', 'any')(mode);
  },
  proxy_set_header: proxySet,
  grpc_set_header: proxySet,
  more_set_input_headers(effects, args, scope) {
    for (const [name, value] of unconditionalFields(args)) setRequestHeader(effects, name, value, scope);
  },
  more_clear_input_headers(effects, args, scope) {
    for (const [name] of unconditionalFields(args)) {
      if (!name.endsWith('*')) setRequestHeader(effects, name, '', scope);
      else effects.clearedPrefixes = [...(effects.clearedPrefixes ?? []), headerName(name).slice(0, -1)];
    }
  },
  client_max_body_size(effects, [limit = '']) {
    effects.maxBodyBytes = size(limit);
  },
  default_type(effects, [type = '']) {
    effects.contentType = headerValue(type);
  },
  auth_basic(effects, [realm]) {
    if (realm === 'off') effects.withoutBasicAuth = true;
  },
  auth_request(effects, [uri]) {
    if (uri === 'off') effects.withoutExternalAuth = true;
  },
  limit_req(effects, args, scope, definitions) {
    effects.zoneLimits = [...(effects.zoneLimits ?? []), ...parseLimitReq(args, scope, definitions)];
  },
  limit_req_dry_run(effects, [mode = '']) {
    effects.isDryRun = onOff(mode);
  },
  access_log(effects, [target]) {
    if (target === 'off') effects.unlogged = true;
  },
};

const COSMETIC = /^(more_(set|clear)_headers|add_header|expires|client_max_body_size|error_page|limit_req.*)$/;

/** The effects of one block. The faults of directives that guard nothing go to `warn` instead of being thrown. */
export function collectEffects(
  list: readonly Directive[],
  scope: VariableScope,
  definitions: Definitions,
  warn: (error: ValueError) => void,
): Effects {
  const effects = noEffects();
  for (const directive of list) {
    try {
      const apply = ownEntry(DIRECTIVES, directive.name);
      translating(directive, () => apply?.(effects, directive.args, scope, definitions));
    } catch (error) {
      const isCosmetic = COSMETIC.test(directive.name) || Object.hasOwn(RESPONSE_DIRECTIVES, directive.name);
      if (!(error instanceof ValueError && isCosmetic)) throw error;
      warn(error);
    }
  }
  return effects;
}
