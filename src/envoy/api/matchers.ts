import type { Cidr } from '../../model/access.ts';
import type { Pattern } from '../../regex/pattern.ts';
import type { CidrRange, Packed, XdsMatcher, XdsOnMatch, XdsPredicate, XdsTypedExtensionConfig } from './generated.ts';
import { extension } from './pack.ts';

/** Any bytes. A dot would stop at one that is not UTF-8, and so let a client slip past a rule. */
export const ANYTHING = '\\C*';

/** Envoy's regexes must match the whole. */
export function wholeMatch({ source, ignoreCase }: Pattern): string {
  return `${ignoreCase ? '(?i)' : ''}${ANYTHING}?(?:${source})${ANYTHING}`;
}

export function cidrRange({ address, prefixLength }: Cidr): CidrRange {
  return { address_prefix: address, prefix_len: prefixLength };
}

export function headerInput(name: string): XdsTypedExtensionConfig {
  return extension('header', 'envoy.type.matcher.v3.HttpRequestHeaderMatchInput', { header_name: name });
}

export function responseHeaderInput(name: string): XdsTypedExtensionConfig {
  return extension('header', 'envoy.type.matcher.v3.HttpResponseHeaderMatchInput', { header_name: name });
}

export function matches(input: XdsTypedExtensionConfig, regex: string): XdsPredicate {
  return { single_predicate: { input, value_match: { safe_regex: { google_re2: {}, regex } } } };
}

/** Holds if the input has a value, and its hash modulo `modulo` is at least `threshold`. */
export function hashReaches(input: XdsTypedExtensionConfig, threshold: number, modulo: number): XdsPredicate {
  const type = 'envoy.extensions.matching.input_matchers.consistent_hashing.v3.ConsistentHashing';
  return { single_predicate: { input, custom_match: extension('hash', type, { threshold, modulo }) } };
}

/** Every hash reaches 0. A regex would do too, but Envoy would compile it again for each filter chain. */
export function isPresent(input: XdsTypedExtensionConfig): XdsPredicate {
  return hashReaches(input, 0, 1);
}

export function hasHeader(name: string): XdsPredicate {
  return isPresent(headerInput(name));
}

export function when(predicate: XdsPredicate, on_match: XdsOnMatch): XdsMatcher {
  return { matcher_list: { matchers: [{ predicate, on_match }] } };
}

/** The action of a composite filter, for several filters. None but the last may pause, or the rest are skipped. */
export function executeAll(name: string, filters: Record<string, Packed>): XdsOnMatch {
  const typed_config = Object.entries(filters).map(([label, filter]) => ({ name: label, typed_config: filter }));
  const action = { filter_chain: { typed_config } };
  return { action: extension(name, 'envoy.extensions.filters.http.composite.v3.ExecuteFilterAction', action) };
}

/** The action of a composite filter. */
export function execute(name: string, filter: Packed): XdsOnMatch {
  const typed_config = { name, typed_config: filter };
  return {
    action: extension(name, 'envoy.extensions.filters.http.composite.v3.ExecuteFilterAction', { typed_config }),
  };
}
