// What the Dockerfile says about how the image starts.
import { readFileSync } from 'node:fs';

const DOCKERFILE = readFileSync(new URL('../../Dockerfile', import.meta.url), 'utf8');
const entryPoint: string[] = JSON.parse(/^ENTRYPOINT (.*)$/m.exec(DOCKERFILE)[1]);

/** What stands between `node` and the script. */
export const IMAGE_NODE_FLAGS = entryPoint.slice(1, -1);
