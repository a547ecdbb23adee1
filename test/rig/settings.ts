// The three ConfigMaps that the controller under test is given.
import { apply } from './api.ts';

type Entries = Record<string, string | number | boolean>;

export interface Settings {
  config?: Entries;
  tcpServices?: Entries;
  udpServices?: Entries;
}

const BASE_CONFIG = { 'allow-snippet-annotations': 'true', 'annotations-risk-level': 'Critical' };

async function write(name: string, entries: Entries = {}): Promise<void> {
  const data = Object.fromEntries(Object.entries(entries).map(([key, value]) => [key, String(value)]));
  await apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'default', name }, data });
}

/** Replaces all three; `config` goes over base entries that allow snippets. */
export async function configure({ config, tcpServices, udpServices }: Settings): Promise<void> {
  await write('ingress-config', { ...BASE_CONFIG, ...config });
  await write('tcp-services', tcpServices);
  await write('udp-services', udpServices);
}
