import type { BackendSettings } from '../../model/backend.ts';
import { setting } from '../options/option.ts';
import { boolean } from '../options/parsers.ts';
import { type Values, valueIn } from '../options/values.ts';

export const ejectionOptions = {
  enabled: setting('eject-failing-pods', {
    parse: boolean,
    default: 'true',
    help: 'Spares a pod that refuses, resets or times out three times in a row. See [Ejection](pods.md#ejection).',
    differs: "The key is Portico's own. ingress-nginx keeps sending to such a pod.",
  }),
};

export function withEjectionSetting(settings: BackendSettings, configMap: Values): BackendSettings {
  return valueIn(configMap, ejectionOptions.enabled) ? settings : { ...settings, ejection: 'off' };
}
