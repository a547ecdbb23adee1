// The new path of a URLRewrite or a RequestRedirect.

import type { PathMatch } from '../../model/route.ts';
import type { Text } from '../../model/text.ts';
import type { PathModifier } from '../../objects/gateway-api/types.ts';
import { encodePath } from '../../support/url-paths.ts';
import { InvalidRule, unknownValue } from '../routes/context.ts';
import { quoteRegex } from '../routes/matches.ts';

/** The API lets any text through. Escapes stay as they are written, and all else that a path cannot hold gets one. */
function asPath(written: string): string {
  const encoded = written.replace(/(%[\da-f]{2})|%|[^%]+/gi, (piece, isEscape) =>
    isEscape ? piece : encodePath(piece),
  );
  return encoded.startsWith('/') ? encoded : `/${encoded}`;
}

function replacingPrefix(match: PathMatch, written: string, field: string): Text {
  if (match.kind === 'exact' || match.kind === 'pattern') {
    const fix = 'Match by PathPrefix, or use ReplaceFullPath.';
    throw new InvalidRule(field, 'The rule matches no prefix that could be replaced.', fix, 'IncompatibleFilters');
  }
  const prefix = quoteRegex(match.path.replace(/\/$/, ''));
  const replacement = asPath(written).replace(/\/$/, '');
  const rest = (source: string): Text => [{ fact: 'capture', of: { fact: 'path' }, pattern: { source }, group: 1 }];
  // A path cannot be empty, so without a replacement the slash is always written.
  return replacement === '' ? ['/', ...rest(`^${prefix}/?(.*)`)] : [replacement, ...rest(`^${prefix}(.*)`)];
}

/** Without the query. */
export function modifiedPath(modifier: PathModifier, match: PathMatch, field: string): Text {
  const { type, replaceFullPath = '', replacePrefixMatch = '' } = modifier;
  if (type === 'ReplaceFullPath') return [asPath(replaceFullPath)];
  if (type === 'ReplacePrefixMatch') return replacingPrefix(match, replacePrefixMatch, field);
  throw unknownValue(`${field}.type`, type, ['ReplaceFullPath', 'ReplacePrefixMatch']);
}
