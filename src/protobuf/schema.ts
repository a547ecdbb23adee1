import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import protobuf from 'protobufjs';
import { inPackage } from '../support/package-files.ts';

export const PROTO_DIRECTORY = fileURLToPath(inPackage('proto/'));

function load(): protobuf.Root {
  const root = new protobuf.Root();
  const files = readdirSync(PROTO_DIRECTORY).filter((name) => name.endsWith('.proto'));
  root.loadSync(
    files.sort().map((name) => PROTO_DIRECTORY + name),
    { keepCase: true },
  );
  root.resolveAll();
  return root;
}

/** Portico's subset of Envoy's API. */
export const schema: protobuf.Root = load();

export const TYPE_URL_PREFIX = 'type.googleapis.com/';
