/** Each step doubles the work. A check at this cost takes about a second. */
const MAX_BCRYPT_COST = 14;
const MAX_SHA_CRYPT_ROUNDS = 1_000_000;

// A salt is printable ASCII without `$`.
const FORMS = {
  plain: /^\{PLAIN\}[^\r\n]{0,1024}$/,
  sha1: /^\{SHA\}[A-Za-z0-9+/]{27}=$/,
  'salted-sha1': /^\{SSHA\}[A-Za-z0-9+/]{27,256}={0,2}$/,
  'md5-crypt': /^\$(?:apr1|1)\$[!-#%-~]{0,8}\$[./A-Za-z0-9]{22}$/,
  bcrypt: /^\$2[aby]\$(?<work>\d\d)\$[./A-Za-z0-9]{53}$/,
  'sha256-crypt': /^\$5\$(?:rounds=(?<work>[1-9]\d*)\$)?[!-#%-~]{0,16}\$[./A-Za-z0-9]{43}$/,
  'sha512-crypt': /^\$6\$(?:rounds=(?<work>[1-9]\d*)\$)?[!-#%-~]{0,16}\$[./A-Za-z0-9]{86}$/,
  'des-crypt': /^[./A-Za-z0-9]{13}$/,
};

export type HashScheme = keyof typeof FORMS;

/** The scheme of an htpasswd hash, unless it is unknown, malformed or too costly to check. */
export function hashScheme(hash: string): HashScheme | undefined {
  for (const [scheme, form] of Object.entries(FORMS) as [HashScheme, RegExp][]) {
    const match = form.exec(hash);
    if (!match) continue;
    const work = match.groups?.work;
    const [least, most] = scheme === 'bcrypt' ? [4, MAX_BCRYPT_COST] : [1000, MAX_SHA_CRYPT_ROUNDS];
    return work === undefined || (Number(work) >= least && Number(work) <= most) ? scheme : undefined;
  }
  return undefined;
}

export function isSupportedHash(hash: string): boolean {
  return hashScheme(hash) !== undefined;
}
