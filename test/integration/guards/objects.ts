// What the tests of guards and of odd input put into their folders besides Ingresses.
import { createHash } from 'node:crypto';
import { authority } from '../../rig/certificates.ts';

export const CONFIG_FLAG = '--configmap=default/settings';
export const LOGIN = 'ada:secret';

function dataObject(kind: string, name: string, data: Record<string, string>): object {
  return { apiVersion: 'v1', kind, metadata: { namespace: 'default', name }, data };
}

export function configMap(name: string, data: Record<string, string>): object {
  return dataObject('ConfigMap', name, data);
}

export function secret(name: string, entries: Record<string, string>): object {
  const encoded = Object.entries(entries).map(([key, value]) => [key, Buffer.from(value).toString('base64')]);
  return dataObject('Secret', name, Object.fromEntries(encoded));
}

/** The ConfigMap that `CONFIG_FLAG` names, with snippets allowed. */
export function settings(entries: Record<string, string> = {}): object {
  return configMap('settings', {
    'allow-snippet-annotations': 'true',
    'annotations-risk-level': 'Critical',
    ...entries,
  });
}

/** `users` admits `LOGIN`, and `staff` holds the authority of that name. */
export function guardSecrets(): object[] {
  const hash = createHash('sha1').update('secret').digest('base64');
  return [secret('users', { auth: `ada:{SHA}${hash}` }), secret('staff', { 'ca.crt': authority('staff').cert })];
}
