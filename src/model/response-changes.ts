import type { Pattern } from '../regex/pattern.ts';
import type { Text } from './text.ts';

/** Content types, without parameters and in lower case. `*` is any. */
export type ContentTypes = readonly string[];

/** A change to a response's headers that depends on the response. */
export interface LateEdit {
  action: 'set' | 'append' | 'remove';
  /** With `except`, what the names to remove begin with. */
  name: string;
  except?: string[];
  value?: Text;
  statuses?: number[];
  types?: ContentTypes;
}

export type TextMatch = { prefix: Text } | { pattern: Pattern };

/** `to` replaces a prefix, or all of a value in which the pattern is found. It may then hold the pattern's groups. */
export type TextRule = TextMatch & { to: Text };

export interface CookieFlags {
  name: Pattern;
  /** By attribute: how it is to be spelt, or nothing but an empty text to remove it. */
  attributes: { name: string; spelling: string }[];
}

export interface BodyReplacements {
  /** Case is ignored. */
  rules: { from: Text; to: Text }[];
  once: boolean;
  types: ContentTypes;
  keepsLastModified: boolean;
}

/** What is done to a response once it is there. Of each list of rules, the first that fits applies. */
export interface ResponseChanges {
  /** For Location and Refresh. */
  redirects?: TextRule[];
  cookieDomains?: TextRule[];
  cookiePaths?: TextRule[];
  cookieFlags?: CookieFlags[];
  headers?: LateEdit[];
  /** Sets Expires on a success, so many seconds from now. */
  expiresSeconds?: number;
  charset?: { name: string; types: ContentTypes; overrides: boolean };
  body?: BodyReplacements;
}
