import { DEFAULT_INGRESS_CLASS } from '../cli/flags/translation.ts';
import type { Operators } from '../envoy/owners.ts';
import { ONLY } from '../incremental/reader.ts';
import type { ControllerOptions } from '../ingress/controller-options.ts';
import type { Translation } from '../ingress/translate.ts';

/** What concerns every host is told to the ConfigMap of settings, or without one to the IngressClass. */
export function operatorsOf({ settings }: Translation, options: ControllerOptions): Operators {
  return {
    general() {
      const key = settings.get(ONLY)?.owner.key ?? options.configMap;
      return key
        ? { kind: 'ConfigMap', key }
        : { kind: 'IngressClass', key: options.classes?.ingressClass ?? DEFAULT_INGRESS_CLASS };
    },
    streams: { tcp: options.tcpServicesConfigMap, udp: options.udpServicesConfigMap },
  };
}
