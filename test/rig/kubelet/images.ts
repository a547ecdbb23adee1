// What runs in place of each image: programs and folders of this machine.

import { dirname, join, relative } from 'node:path';
import { fileURLToPath } from 'node:url';
import { findFirewallBinary } from '../../../src/controller/firewall-binary.ts';
import { IMAGE_NODE_FLAGS } from '../image.ts';
import { envoyPath } from '../tools.ts';

export interface Image {
  entryPoint: string[];
  /** From the path in the container to the path on this machine. */
  files: Record<string, string>;
  /** It has no program but its entry point. */
  isDistroless: boolean;
}

/** This folder comes first in a container's PATH. */
export const IMAGE_PROGRAMS = '/opt/bin';

const CHECKOUT = fileURLToPath(new URL('../../..', import.meta.url));
const COPIED_BY_DOCKERFILE = ['dist', 'envoy', 'node_modules', 'package.json', 'proto', 'web'];

export function imageOfProgram(name: string, path: string): Image {
  return { entryPoint: [name], files: { [join(IMAGE_PROGRAMS, name)]: path }, isDistroless: true };
}

function porticoImage(): Image {
  // Some builds of Node look for their libraries in the folders beside their own.
  const installation = dirname(dirname(process.execPath));
  const node = join('/opt/node', relative(installation, process.execPath));
  const copied = COPIED_BY_DOCKERFILE.map((name) => [join('/opt/portico', name), join(CHECKOUT, name)]);
  const firewall = findFirewallBinary();
  if (firewall)
    copied.push([join(IMAGE_PROGRAMS, 'portico-waf'), firewall], ['/opt/portico/waf/bin/portico-waf', firewall]);
  return {
    entryPoint: [node, ...IMAGE_NODE_FLAGS, '/opt/portico/dist/cli/main.js'],
    files: { '/opt/node': installation, ...Object.fromEntries(copied) },
    isDistroless: false,
  };
}

/** By the last part of the image's name, without its tag. */
export const images = new Map<string, () => Image>([
  ['portico', porticoImage],
  ['envoy', () => imageOfProgram('envoy', envoyPath())],
]);

export function imageOf(reference: string): Image {
  const [name] = reference.split('/').at(-1).split(/[:@]/);
  const image = images.get(name);
  if (!image) throw new Error(`nothing stands in for the image ${reference}`);
  return image();
}
