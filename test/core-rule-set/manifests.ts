import type { Manifest } from '../rig/api.ts';
import { LOOPBACK } from '../rig/loopback.ts';
import { endpointSliceObject, ingressObject, serviceObject } from '../rig/objects.ts';

/** The suite expects every rule to be on and to log, and nothing to be refused. */
const SUITE_SETTINGS = [
  'ctl:ruleEngine=DetectionOnly',
  'ctl:ruleRemoveById=910000',
  'setvar:tx.blocking_paranoia_level=4',
  'setvar:tx.crs_validate_utf8_encoding=1',
  'setvar:tx.arg_name_length=100',
  'setvar:tx.arg_length=400',
  'setvar:tx.total_arg_length=64000',
  'setvar:tx.max_num_args=255',
  'setvar:tx.max_file_size=64100',
  'setvar:tx.combined_file_sizes=65535',
];

// With the engine on, each request waits for its rules, so their lines come before go-ftw's next marker.
const SNIPPET = `
Include /etc/nginx/modsecurity/modsecurity.conf
SecRuleEngine On
SecAction "id:900005,phase:1,pass,nolog,${SUITE_SETTINGS.join(',')}"
SecRule REQUEST_HEADERS:X-CRS-Test "@rx ." "id:999999,phase:1,pass,log,msg:'X-CRS-Test %{MATCHED_VAR}',ctl:ruleEngine=Off"
`;

export const CONFIG_MAP = 'default/settings';

export function manifests(backendPort: number): Manifest[] {
  const service = { namespace: 'default', name: 'albedo', portName: 'http', port: 80, targetPort: backendPort };
  const annotations = { 'enable-modsecurity': true, 'enable-owasp-core-rules': true, 'modsecurity-snippet': SNIPPET };
  return [
    {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata: { namespace: 'default', name: 'settings' },
      data: { 'allow-snippet-annotations': 'true', 'annotations-risk-level': 'Critical' },
    },
    ingressObject({ name: 'suite', service: service.name, annotations }),
    serviceObject(service),
    endpointSliceObject(service, [LOOPBACK]),
  ];
}
