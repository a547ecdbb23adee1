import { mkdirSync, mkdtempSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pino } from 'pino';
import { Graph } from '../../../src/incremental/graph.ts';
import { createObjects } from '../../../src/objects/objects.ts';
import { describeFault } from '../../../src/sources/files/faults.ts';
import { FileSource } from '../../../src/sources/files/file-source.ts';
import { scratch } from '../../rig/scratch.ts';

export function ingress(name, host = `${name}.example.com`) {
  return `apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: ${name}
spec:
  rules:
    - host: ${host}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: web
                port:
                  number: 80
`;
}

export function serviceList(...services) {
  return JSON.stringify({ services }, null, 2);
}

export function makeFolder(files) {
  const root = mkdtempSync(join(scratch, 'files-'));
  const at = (name) => join(root, name);
  const write = (name, contents) => {
    mkdirSync(dirname(at(name)), { recursive: true });
    writeFileSync(at(name), contents);
  };
  for (const [name, contents] of Object.entries(files)) write(name, contents);
  return { root, at, write };
}

/** `changes` has a line for each change of an object, such as `ingresses default/a removed`. */
export async function open(folder, options = {}) {
  const graph = new Graph();
  const objects = createObjects(graph);
  const changes = [];
  const warnings = [];
  const relative = (text) => text.replaceAll(`${folder.root}/`, '');
  const log = pino({ level: 'warn' }, { write: (line) => warnings.push(relative(JSON.parse(line).msg)) });
  const source = new FileSource({ paths: [folder.root], objects, log, watch: false, ...options });
  await source.start();
  graph.settle();
  graph.onWrite(() => queueMicrotask(() => graph.settle()));
  for (const name of ['ingresses', 'services', 'endpointSlices']) {
    objects[name].onChange((key, value) => changes.push(`${name} ${key} ${value ? 'set' : 'removed'}`));
  }
  const hosts = () => [...objects.ingresses.values()].map(({ rules }) => rules[0].host).sort();
  const faults = () => source.faults.map(describeFault).map(relative);
  return { ...folder, source, objects, changes, warnings, hosts, faults };
}

export function read(files) {
  return open(makeFolder(files), { tolerant: true });
}
