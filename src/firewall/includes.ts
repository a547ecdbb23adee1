// The only files that rules can include are those built into the firewall.
import { ValueError } from '../references/value-error.ts';
import { quote } from '../regex/tokens.ts';
import { CORE_RULE_IDS } from './core-rule-ids.ts';

export const RECOMMENDED_FILE = '@recommended.conf';
export const CORE_SETUP_FILE = '@crs-setup.conf';
export const CORE_RULES_FOLDER = '@owasp_crs/';

export const CORE_RULE_FILES = Object.keys(CORE_RULE_IDS).map((file) => CORE_RULES_FOLDER + file);

const RECOMMENDED_IDS = [200_000, 200_001, 200_002, 200_003, 200_004, 200_005, 200_007];

export function idsInFile(file: string): readonly number[] {
  return file === RECOMMENDED_FILE ? RECOMMENDED_IDS : (CORE_RULE_IDS[file.slice(CORE_RULES_FOLDER.length)] ?? []);
}

const CORE_IN_IMAGE = '/etc/nginx/owasp-modsecurity-crs/';

/** Their paths in ingress-nginx's image, and the names that Coraza's documents use. */
const FILES_BY_PATH = new Map<string, readonly string[]>([
  ['/etc/nginx/modsecurity/modsecurity.conf', [RECOMMENDED_FILE]],
  ['@coraza.conf-recommended', [RECOMMENDED_FILE]],
  [RECOMMENDED_FILE, [RECOMMENDED_FILE]],
  [`${CORE_IN_IMAGE}crs-setup.conf`, [CORE_SETUP_FILE]],
  ['@crs-setup.conf.example', [CORE_SETUP_FILE]],
  [CORE_SETUP_FILE, [CORE_SETUP_FILE]],
  [`${CORE_IN_IMAGE}nginx-modsecurity.conf`, [CORE_SETUP_FILE, ...CORE_RULE_FILES]],
  // The image has these two, with nothing but comments in them.
  [`${CORE_IN_IMAGE}rules/REQUEST-900-EXCLUSION-RULES-BEFORE-CRS.conf`, []],
  [`${CORE_IN_IMAGE}rules/RESPONSE-999-EXCLUSION-RULES-AFTER-CRS.conf`, []],
]);

const MAX_STARS = 3;

/** The built-in files that a path or a pattern with `*` stands for. */
export function filesIncludedBy(path: string): readonly string[] {
  const named = FILES_BY_PATH.get(path);
  if (named) return named;
  const parts = path.replace(`${CORE_IN_IMAGE}rules/`, CORE_RULES_FOLDER).split('*', MAX_STARS + 2);
  const pattern = new RegExp(`^${parts.map(quote).join('[^/]*')}$`);
  const matching = parts.length > MAX_STARS + 1 ? [] : CORE_RULE_FILES.filter((file) => pattern.test(file));
  if (matching.length > 0) return matching;
  throw new ValueError(
    'includes a file that the firewall does not have',
    'Write its rules here. Only the recommended settings and the Core Rule Set can be included.',
    'Unsupported',
  );
}
