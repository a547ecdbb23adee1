// Annotations, ConfigMaps and manifests hold tokens now and then, and events and reports are read by many.

const HIDDEN = '…';

/** Twenty or more letters and digits in a row, with some of each. */
const TOKEN_LIKE = /[a-z\d]{20,}/gi;
const USERINFO = /(^|\/\/)[^/@]+@/g;

/** For text that is no URL, such as a regex. */
export function withoutLongTokens(text: string): string {
  return text.replace(TOKEN_LIKE, (run) => (/\d/.test(run) && /[a-z]/i.test(run) ? HIDDEN : run));
}

/** `isFirstNamed` is false where the text begins in the middle of a parameter's value. */
function hideQueryValues(query: string, isFirstNamed: boolean): string {
  const hide = (value: string): string => (/^(https?)?\W*$/.test(value) ? value : HIDDEN);
  const parameters = query.split('&').map((parameter, at) => {
    const nameLength = at > 0 || isFirstNamed ? parameter.indexOf('=') + 1 : 0;
    return parameter.slice(0, nameLength) + hide(parameter.slice(nameLength));
  });
  return parameters.join('&');
}

/**
 * The pieces of a URL or a path, without a login, the values in its query, or anything that looks like a token.
 * Pieces that are not text stand for parts of a request, and are kept.
 */
export function withoutTokensIn<T>(pieces: readonly (string | T)[]): (string | T)[] {
  let isInQuery = false;
  return pieces.map((piece) => {
    if (typeof piece !== 'string') return piece;
    const text = withoutLongTokens(piece.replace(USERINFO, `$1${HIDDEN}@`));
    if (isInQuery) return hideQueryValues(text, false);
    const queryStart = text.indexOf('?') + 1;
    isInQuery = queryStart > 0;
    return isInQuery ? text.slice(0, queryStart) + hideQueryValues(text.slice(queryStart), true) : text;
  });
}

export function withoutTokens(text: string): string {
  return withoutTokensIn([text]).join('');
}
