import { ValueError } from '../references/value-error.ts';
import { namesIn } from './findings.ts';

const ON_OR_OFF = ['On', 'Off'];
const LIMIT_ACTIONS = ['Reject', 'ProcessPartial'];

/** The words that each may have, or its greatest number. The firewall has lower limits of its own. */
const VALUES: Record<string, string[] | number> = {
  SecRuleEngine: ['On', 'Off', 'DetectionOnly'],
  SecRequestBodyAccess: ON_OR_OFF,
  SecRequestBodyLimit: 2 ** 30,
  SecRequestBodyNoFilesLimit: 2 ** 30,
  SecRequestBodyLimitAction: LIMIT_ACTIONS,
  SecRequestBodyJsonDepthLimit: 10_000,
  SecArgumentsLimit: 100_000,
  SecResponseBodyAccess: ON_OR_OFF,
  SecResponseBodyLimit: 2 ** 30,
  SecResponseBodyLimitAction: LIMIT_ACTIONS,
};

/** The file of recommended settings gives each of these a value. */
export const ENGINE_SETTINGS = Object.keys(VALUES);

/** They say where and how ModSecurity logs or keeps files, or tune its regex engine. */
export const NEEDLESS_SETTINGS = namesIn(`
  SecAuditEngine SecAuditLog SecAuditLog2 SecAuditLogDirMode SecAuditLogFileMode SecAuditLogFormat SecAuditLogParts
  SecAuditLogPrefix SecAuditLogRelevantStatus SecAuditLogStorageDir SecAuditLogType SecCollectionTimeout
  SecComponentSignature SecConnEngine SecContentInjection SecCookieFormat SecDataDir SecDebugLog SecDebugLogLevel
  SecDisableBackendCompression SecGeoLookupDb SecHashEngine SecHttpBlKey SecInterceptOnError SecPcreMatchLimit
  SecPcreMatchLimitRecursion SecRemoteRulesFailAction SecRequestBodyInMemoryLimit SecSensorId SecStatusEngine SecTmpDir
  SecTmpSaveUploadedFiles SecUnicodeMapFile SecUploadDir SecUploadFileLimit SecUploadFileMode SecUploadKeepFiles
  SecWebAppId SecXmlExternalEntity`);

export function vetSetting(name: string, args: readonly string[]): string {
  const allowed = VALUES[name] ?? [];
  const written = args.join(' ').replace(/^'(.*)'$/, '$1');
  if (typeof allowed === 'number') {
    if (/^[1-9]\d*$/.test(written)) return String(Math.min(Number(written), allowed));
    throw new ValueError(`gives ${name} no number above 0`, 'Give a plain number, without a unit.');
  }
  const word = allowed.find((other) => other.toLowerCase() === written.toLowerCase());
  if (word) return word;
  throw new ValueError(`gives ${name} a value that it cannot have`, `Use one of ${allowed.join(', ')}.`);
}

export function vetMimeTypes(args: readonly string[]): string[] {
  const types = namesIn(args.join(' ').toLowerCase());
  if (types.every((type) => /^[\w.+-]+\/[\w.+-]+$/.test(type))) return types;
  throw new ValueError('has a media type that cannot be read', 'Write it like text/html.');
}
