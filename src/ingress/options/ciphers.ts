import type { TlsParameters, TlsVersion } from '../../model/backend.ts';
import { CIPHER_SUITES } from '../../model/cipher-suites.ts';
import { ValueError } from '../../references/value-error.ts';
import type { Parser } from './option.ts';
import { anything, listOf, oneOf } from './parsers.ts';

/** OpenSSL's names for families of suites. A name that is not here stands for none of Envoy's. */
const FAMILIES: [names: RegExp, members: RegExp][] = [
  [/^(ALL|DEFAULT|HIGH)$/, /./],
  [/^k?(EECDH|ECDHE|ECDH)$/, /^ECDHE/],
  [/^a?ECDSA$/, /ECDSA/],
  [/^aRSA$/, /^(ECDHE-RSA|AES)/],
  [/^k?RSA$/, /^AES/],
  [/^AES$/, /AES/],
  [/^AES128$/, /AES128/],
  [/^AES256$/, /AES256/],
  [/^AESGCM$/, /GCM/],
  [/^CHACHA20$/, /CHACHA20/],
  [/^SHA1?$/, /SHA$/],
  [/^SHA256$/, /AES128-SHA256$/],
  [/^CBC$/, /AES\d+-SHA/],
  [/^SSLv3$/, /^AES.*SHA$/],
  [/^TLSv1(\.0)?$/, /^ECDHE.*SHA$/],
  [/^TLSv1\.2$/, /GCM|CHACHA20|SHA256$/],
];

function suitesNamed(term: string): string[] {
  const belongs = (suite: string, name: string): boolean =>
    suite === name || FAMILIES.some(([names, members]) => names.test(name) && members.test(suite));
  const names = [...new Set(term.split('+'))];
  return CIPHER_SUITES.filter((suite) => names.every((name) => belongs(suite, name)));
}

/** Works out an OpenSSL cipher list, such as `HIGH:!aNULL:!SHA1`. */
export const cipherList: Parser<string[]> = (text) => {
  let chosen: string[] = [];
  const banned = new Set<string>();
  for (const word of listOf(anything, /[:,\s]/)(text.replace(/^["']|["']$/g, ''))) {
    const [, sign, term = ''] = /^([!+-]?)(.*)$/.exec(word) ?? [];
    const named = suitesNamed(term);
    const others = chosen.filter((suite) => !named.includes(suite));
    if (sign === '!') for (const suite of named) banned.add(suite);
    if (sign === '') chosen = [...new Set([...chosen, ...named])];
    else chosen = sign === '+' ? [...others, ...chosen.filter((suite) => named.includes(suite))] : others;
  }
  chosen = chosen.filter((suite) => !banned.has(suite));
  if (chosen.length === 0) {
    throw new ValueError('leaves no cipher that Envoy has', `List some of ${CIPHER_SUITES.slice(0, 6).join(':')}.`);
  }
  return chosen;
};

const VERSIONS = { TLSv1: '1.0', 'TLSv1.1': '1.1', 'TLSv1.2': '1.2', 'TLSv1.3': '1.3' } as const;

export const tlsVersions: Parser<TlsParameters> = (text, skip) => {
  const names = listOf(oneOf('SSLv2', 'SSLv3', 'TLSv1', 'TLSv1.1', 'TLSv1.2', 'TLSv1.3'), /\s/)(text, skip);
  const versions = names.flatMap((name): TlsVersion[] =>
    name === 'SSLv2' || name === 'SSLv3' ? [] : [VERSIONS[name]],
  );
  const [minVersion, maxVersion] = [versions.sort().at(0), versions.at(-1)];
  if (!minVersion || !maxVersion) throw new ValueError('names no TLS version', 'Write "TLSv1.2 TLSv1.3".');
  return { minVersion, maxVersion };
};

/** Envoy's names, by OpenSSL's. */
const CURVES = {
  X25519: 'X25519',
  X25519MLKEM768: 'X25519MLKEM768',
  prime256v1: 'P-256',
  secp256r1: 'P-256',
  secp384r1: 'P-384',
  secp521r1: 'P-521',
  'P-256': 'P-256',
  'P-384': 'P-384',
  'P-521': 'P-521',
} as const;

const curveName = oneOf(...(Object.keys(CURVES) as (keyof typeof CURVES)[]));

/** `auto` gives none, which leaves the choice to the proxy. */
export const curveList: Parser<string[] | undefined> = (text, skip) => {
  if (text === 'auto') return undefined;
  const names = listOf(curveName, /:/)(text, skip);
  return names.length === 0 ? undefined : [...new Set(names.map((name) => CURVES[name]))];
};
