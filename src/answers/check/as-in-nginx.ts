// What Portico ignores makes no difference if ingress-nginx ignores it too.

import { isDroppedByNginx, isUnreadByNginx, takesBoolean } from '../../ingress/options/nginx-values.ts';
import type { Option } from '../../ingress/options/option.ts';
import { nameOfOption } from '../../ingress/options/option.ts';
import { boolean } from '../../ingress/options/parsers.ts';
import type { Survey } from '../survey/survey.ts';
import type { Finding } from './report.ts';
import type { WrittenOptions } from './written.ts';

type Test = (written: WrittenOptions) => boolean;

const withoutFastCgi: Test = (written) => written.text('backend-protocol').toUpperCase() !== 'FCGI';

/** Options that Portico does not support, and when they do nothing in ingress-nginx either. */
export const IDLE_WHEN: Readonly<Record<string, Test>> = {
  'limit-rate-after': (written) => written.ingress !== undefined && written.number('limit-rate') === 0,
  'proxy-ssl-verify-depth': (written) => !written.isOn('proxy-ssl-verify') || !written.has('proxy-ssl-secret'),
  'opentelemetry-trust-incoming-span': (written) => !written.isOn('enable-opentelemetry'),
  'fastcgi-index': withoutFastCgi,
  'fastcgi-params-configmap': withoutFastCgi,
};

/** These do nothing in either proxy without the annotation that switches their feature on. */
function isSwitchedOff(option: Option<unknown>, written: WrittenOptions): boolean {
  const name = nameOfOption(option);
  if (name.startsWith('cors-')) return !written.isOn('enable-cors');
  if (name.startsWith('session-cookie-')) return !written.has('affinity');
  return written.ingress !== undefined && isUnreadByNginx(name, (other) => written.text(other));
}

/** Whether both proxies replace this invalid value by the default. */
function isDefaulted(option: Option<unknown>, written: WrittenOptions): boolean {
  // Portico then takes the most restrictive value, and not the default.
  if (option.whenInvalid !== undefined) return false;
  const [name, text] = [nameOfOption(option), written.own(option)];
  if (written.ingress) return isDroppedByNginx(name, text);
  // Of the ConfigMap, ingress-nginx checks only switches and numbers. Other text reaches nginx, which refuses it.
  if (option.parse === boolean) return !takesBoolean(text);
  return /-(timeout|tries)$/.test(name) && isDroppedByNginx(name, text);
}

/** Assumed settings allow snippets, though no ConfigMap says so. */
function allowsSnippets(written: WrittenOptions): boolean {
  return written.translated.assumesSettings || written.isOn('allow-snippet-annotations');
}

function isUnsupportedByBoth(option: Option<unknown>, written: WrittenOptions): boolean {
  const isDroppedSnippet = written.ingress && option.risk === 'Critical' && !allowsSnippets(written);
  return isDroppedSnippet || (IDLE_WHEN[nameOfOption(option)]?.(written) ?? false);
}

/** ingress-nginx passes through across namespaces, and may have the flag that the Portico beside it lacks. */
function isPassedThroughByNginx({ message }: Finding, written: WrittenOptions, { controllers }: Survey): boolean {
  if (written.translated.controller.options.sslPassthrough) return message.includes('another namespace');
  return controllers.some(({ isSuperseded, options }) => isSuperseded && options.sslPassthrough);
}

export function isIgnoredByNginxToo(finding: Finding, written: WrittenOptions, survey: Survey): boolean {
  if (finding.closes) return false;
  const option = written.optionAt(finding.field);
  switch (finding.reason) {
    case 'UnknownAnnotation':
    case 'ForeignAnnotation':
    case 'UnknownKey':
      return true;
    case 'Overridden':
      return option?.annotation !== 'ssl-passthrough' || !isPassedThroughByNginx(finding, written, survey);
    case 'InvalidValue':
      return option !== undefined && (isSwitchedOff(option, written) || isDefaulted(option, written));
    case 'SkippedItem':
      return option !== undefined && isSwitchedOff(option, written);
    case 'Unsupported':
      return option !== undefined && (written.disregards(option) || isUnsupportedByBoth(option, written));
    default:
      return false;
  }
}
