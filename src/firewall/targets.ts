// The variables that a rule tests, and those that its texts name as macros.
import { ValueError } from '../references/value-error.ts';
import { knownName, namesIn } from './findings.ts';
import type { PatternChecker } from './patterns.ts';

const COLLECTIONS = namesIn(`
  ARGS ARGS_NAMES ARGS_GET ARGS_GET_NAMES ARGS_POST ARGS_POST_NAMES FILES FILES_NAMES FILES_SIZES MATCHED_VARS
  MATCHED_VARS_NAMES MULTIPART_FILENAME MULTIPART_FILENAME_CHARSET MULTIPART_FILENAME_LANGUAGE MULTIPART_NAME
  MULTIPART_PART_HEADERS REQUEST_COOKIES REQUEST_COOKIES_NAMES REQUEST_HEADERS REQUEST_HEADERS_NAMES RESPONSE_HEADERS
  RESPONSE_HEADERS_NAMES RULE TX XML`);

const SINGLE_VALUES = namesIn(`
  ARGS_COMBINED_SIZE ARGUMENTS_LIMIT_REACHED AUTH_TYPE FILES_COMBINED_SIZE FULL_REQUEST FULL_REQUEST_LENGTH
  HIGHEST_SEVERITY INBOUND_DATA_ERROR MATCHED_VAR MATCHED_VAR_NAME MULTIPART_DUPLICATE_PART_HEADER
  MULTIPART_INVALID_QUOTING MULTIPART_STRICT_ERROR OUTBOUND_DATA_ERROR PATH_INFO QUERY_STRING REMOTE_ADDR REQBODY_ERROR
  REQBODY_ERROR_MSG REQBODY_PROCESSOR REQBODY_PROCESSOR_ERROR REQBODY_PROCESSOR_ERROR_MSG REQUEST_BASENAME REQUEST_BODY
  REQUEST_BODY_LENGTH REQUEST_FILENAME REQUEST_LINE REQUEST_METHOD REQUEST_PROTOCOL REQUEST_URI REQUEST_URI_RAW
  RESPONSE_BODY RESPONSE_CONTENT_LENGTH RESPONSE_CONTENT_TYPE RESPONSE_PROTOCOL RESPONSE_STATUS SERVER_NAME TIME
  TIME_DAY TIME_EPOCH TIME_HOUR TIME_MIN TIME_MON TIME_SEC TIME_WDAY TIME_YEAR UNIQUE_ID URI_PARSE_ERROR`);

/** They tell what ModSecurity's own parsers were lenient about, so they say nothing of Coraza's. */
const PARSER_FLAGS = namesIn(`
  MULTIPART_BOUNDARY_QUOTED MULTIPART_BOUNDARY_WHITESPACE MULTIPART_CRLF_LF_LINES MULTIPART_DATA_AFTER
  MULTIPART_DATA_BEFORE MULTIPART_FILE_LIMIT_EXCEEDED MULTIPART_HEADER_FOLDING MULTIPART_INVALID_HEADER_FOLDING
  MULTIPART_INVALID_PART MULTIPART_LF_LINE MULTIPART_MISSING_SEMICOLON MULTIPART_SEMICOLON_MISSING
  MULTIPART_UNMATCHED_BOUNDARY URLENCODED_ERROR MSC_PCRE_ERROR MSC_PCRE_LIMITS_EXCEEDED`);

/** ModSecurity keeps these from one request to the next. */
export const STORED_COLLECTIONS = namesIn('GLOBAL IP RESOURCE SESSION USER');

const NEVER_FILLED = namesIn(`
  DURATION ENV FILES_TMPNAMES FILES_TMP_CONTENT GEO MODSEC_BUILD REMOTE_HOST REMOTE_PORT REMOTE_USER SERVER_ADDR
  SERVER_PORT SESSIONID STATUS STATUS_LINE USERID WEBAPPID`);

const FILLED = [...COLLECTIONS, ...SINGLE_VALUES];
const VARIABLES_OF_RULES = [...FILLED, ...PARSER_FLAGS, ...STORED_COLLECTIONS, ...NEVER_FILLED];

/** A rule tests something that Coraza lacks, and so could not do what it does in ModSecurity. */
export class LackingVariable extends ValueError {
  readonly isParserFlag: boolean;

  constructor(name: string) {
    const why = STORED_COLLECTIONS.includes(name) ? 'keeps nothing between requests' : 'never sets it';
    const fix = STORED_COLLECTIONS.includes(name) ? 'Remove the rule, and use a rate limit.' : 'Remove the rule.';
    super(`tests ${name}, but the firewall ${why}`, fix, 'Unsupported');
    this.isParserFlag = PARSER_FLAGS.includes(name);
  }
}

const TARGET = /([!&]?)(\w+)(?:[:.]('?)(?:\/((?:[^/\\]|\\.)+)\/\3(?=[|,]|$)|([^|,']*)\3))?(?:[|,]|$)/gy;

function keyOf(name: string, key: string): string {
  if (name === 'XML' && key !== '/*' && key !== '//@*') {
    throw new ValueError('has an XPath that the firewall cannot follow', 'Use XML:/* or XML://@*.', 'Unsupported');
  }
  if (name === 'XML' || /^[^\s"\\/][^\s"\\]*$/.test(key)) return key;
  throw new ValueError(`has a key of ${name} that cannot be read`, 'Write it as a regex, between slashes.');
}

function targetOf([, mark, written = '', , regex, key]: RegExpMatchArray, patterns: PatternChecker): string {
  const name = knownName('variable', written, VARIABLES_OF_RULES);
  if (!FILLED.includes(name)) throw new LackingVariable(name);
  if (regex === undefined && key === undefined) return `${mark}${name}`;
  if (!COLLECTIONS.includes(name)) throw new ValueError(`gives a key to ${name}, which has none`, 'Remove the key.');
  if (regex === undefined || name === 'XML') return `${mark}${name}:${keyOf(name, key ?? '')}`;
  patterns.check(regex);
  // Coraza ends the targets at a blank.
  return `${mark}${name}:/${regex.replace(/\\?[ \t]/g, '\\s')}/`;
}

/** Such as `ARGS|!ARGS:token`, as Coraza takes it. */
export function vetTargets(text: string, patterns: PatternChecker): string {
  const targets = [...text.matchAll(TARGET)];
  if (targets.length === 0 || targets.map(([whole]) => whole).join('') !== text || /[\n"]/.test(text)) {
    throw new ValueError('has variables that cannot be read', 'Write them like ARGS|REQUEST_HEADERS:User-Agent.');
  }
  return targets.map((target) => targetOf(target, patterns)).join('|');
}

export function needsRequestBody(targets: string): boolean {
  return /(^|[|&])(ARGS(?!_GET)|FILES|FULL_REQUEST|INBOUND|MULTIPART|REQBODY|REQUEST_BODY|XML)/.test(targets);
}

/** Each can stand for a whole body, and Coraza cannot be stopped while it fills in a text. */
const MAX_MACROS = 8;

/** In a text that is `onlyLogged`, a macro that Coraza lacks, or that is one too many, becomes a dash. */
export function vetMacros(text: string, onlyLogged = false): string {
  let count = 0;
  return text.replace(/%\{([^}]*)(\}?)/g, (_, inside: string, closing: string) => {
    const [, written, key] = /^(\w+)(?:[.:]([\w.[\]-]*[\w\]]))?$/.exec(inside) ?? [];
    if (!written || !closing) throw new ValueError('has a macro that cannot be read', 'Write it like %{TX.score}.');
    const name = knownName('variable', written, VARIABLES_OF_RULES);
    const isFilled = FILLED.includes(name);
    if (isFilled && ++count <= MAX_MACROS) return key ? `%{${name}.${key}}` : `%{${name}}`;
    if (onlyLogged) return '-';
    if (!isFilled) throw new LackingVariable(name);
    throw new ValueError(`has more than ${MAX_MACROS} macros in one text`, 'Use fewer.', 'TooLarge');
  });
}
