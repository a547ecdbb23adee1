// The forms of text that several of Gateway API's kinds share.
import * as z from 'zod';
import { filledText, mapUpTo, textLike, textUpTo } from './constraints.ts';

const DNS_LABEL = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?';

/** Parts of regular expressions. */
export const DOMAIN_PATTERN = `${DNS_LABEL}(?:\\.${DNS_LABEL})*`;
export const KEY_PATTERN = '(?:[A-Za-z0-9][-\\w.]{0,61})?[A-Za-z0-9]';

export const WILDCARD_HOSTNAME = new RegExp(`^(?:\\*\\.)?${DOMAIN_PATTERN}$`);

const DOMAIN = new RegExp(`^${DOMAIN_PATTERN}$`);

export const referredName = filledText(253);

export const groupName = textLike(
  new RegExp(`^(?:${DOMAIN_PATTERN})?$`),
  253,
  'an API group',
  'Use a lower-case DNS name without a version, or "" for kinds such as Service and Secret.',
);

export const kindName = textLike(
  /^[a-z](?:[-a-z0-9]*[a-z0-9])?$/i,
  63,
  'a kind',
  'Write it like Service or HTTPRoute.',
);

export const sectionName = textLike(
  DOMAIN,
  253,
  'a valid name',
  'Use lower-case letters, digits, and inner "-" and ".".',
);

export const exactHostname = textLike(DOMAIN, 253, 'a host name', 'Use a lower-case DNS name, with no "*" or port.');

export const wildcardHostname = textLike(
  WILDCARD_HOSTNAME,
  253,
  'a host name',
  'Use a lower-case DNS name, which may begin with "*.", and no port.',
);

export const fieldToken = textLike(
  /^[-\w!#$%&'*+.^`|~]+$/,
  256,
  'a valid name',
  'Use letters, digits and marks such as "-" and "_", but no spaces or ":".',
);

export const vendorOptions = mapUpTo(16, z.string(), textUpTo(4096));
