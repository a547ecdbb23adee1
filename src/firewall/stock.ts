import { CORE_RULES_FOLDER, CORE_SETUP_FILE, RECOMMENDED_FILE } from './includes.ts';
import { readRulesSource } from './source.ts';

/** They only detect, parse JSON and XML bodies, and refuse those that are malformed or too large. */
export const RECOMMENDED_SETTINGS = readRulesSource(`Include ${RECOMMENDED_FILE}`);

export const CORE_RULE_SET = readRulesSource(`Include ${CORE_SETUP_FILE}\nInclude ${CORE_RULES_FOLDER}*.conf`);
