// The new path of a URLRewrite or a RequestRedirect.

import type { PathMatch } from '../../model/route.ts';
import type { Text } from '../../model/text.ts';
import type { PathModifier } from '../../objects/gateway-api/types.ts';
import { encodePath } from '../../support/url-paths.ts';
import { InvalidRule, unknownValue } from '../routes/context.ts';

/** Escaping can make a text twelve times as long, and the proxy takes no more than 16 KiB for a Location. */
const MAX_ENCODED_LENGTH = 4096;

/** The API lets any text through. Escapes stay as they are written, and all else that a path cannot hold gets one. */
function asPath(written: string, field: string): string {
  const encoded = written.replace(/(%[\da-f]{2})|%|[^%]+/gi, (piece, isEscape) =>
    isEscape ? piece : encodePath(piece),
  );
  if (encoded.length > MAX_ENCODED_LENGTH) {
    throw new InvalidRule(
      field,
      `Once it is escaped, the path has over ${MAX_ENCODED_LENGTH} characters.`,
      'Shorten it.',
    );
  }
  return encoded.startsWith('/') ? encoded : `/${encoded}`;
}

/** A client may escape any character, and double any slash. */
const SLASH = '(?:/|%2[fF])';
const SEGMENT = `${SLASH}+(?:[^/%]|%[^2].|%2[^fF])+`;

/** Each makes the proxy's regex larger. */
const MAX_PREFIX_SEGMENTS = 32;

/** The rest of the path stays as the client spelt it, so the prefix is skipped by its number of segments. */
function replacingPrefix(match: PathMatch, written: string, field: string): Text {
  if (match.kind === 'exact' || match.kind === 'pattern') {
    const fix = 'Match by PathPrefix, or use ReplaceFullPath.';
    throw new InvalidRule(field, 'The rule matches no prefix that could be replaced.', fix, 'IncompatibleFilters');
  }
  const segments = match.path.split('/').filter(Boolean).length;
  if (segments > MAX_PREFIX_SEGMENTS) {
    throw new InvalidRule(field, `The rule's prefix has over ${MAX_PREFIX_SEGMENTS} segments.`, 'Match a shorter one.');
  }
  const prefix = SEGMENT.repeat(segments);
  const replacement = asPath(written, field).replace(/\/$/, '');
  const rest = (source: string): Text => [
    { fact: 'capture', of: { fact: 'speltPath' }, pattern: { source }, group: 1 },
  ];
  // A path cannot be empty, so without a replacement the slash is always written.
  return replacement === '' ? ['/', ...rest(`^${prefix}${SLASH}*(.*)`)] : [replacement, ...rest(`^${prefix}(.*)`)];
}

/** Without the query. */
export function modifiedPath(modifier: PathModifier, match: PathMatch, field: string): Text {
  const { type, replaceFullPath = '', replacePrefixMatch = '' } = modifier;
  if (type === 'ReplaceFullPath') return [asPath(replaceFullPath, field)];
  if (type === 'ReplacePrefixMatch') return replacingPrefix(match, replacePrefixMatch, field);
  throw unknownValue(`${field}.type`, type, ['ReplaceFullPath', 'ReplacePrefixMatch']);
}
