// Runs a container's commands as processes: in the pod's network, in a root folder of their own, as the container's
// user and without capabilities.
import assert from 'node:assert/strict';
import { chmodSync, readFileSync } from 'node:fs';
import type { V1Container, V1Pod } from '@kubernetes/client-node';
import { SYSTEM_PATH } from '../network.ts';
import { Program } from '../process.ts';
import { environmentOf, expand } from './environment.ts';
import { IMAGE_PROGRAMS, imageOf } from './images.ts';
import type { PodNetwork } from './pod-network.ts';
import { inRootFolder, type Mount } from './root-folder.ts';

/** What the containers of a pod share. */
export interface Sandbox {
  object: V1Pod;
  network: PodNetwork;
  /** Such as /etc/resolv.conf. */
  commonMounts: Mount[];
  volume(name: string): string;
}

const PATH = `${IMAGE_PROGRAMS}:/usr/local/bin:/usr/bin:/bin`;

/** Where the tests are not run by root, their user namespace has only one user, who then runs every container. */
function hasOtherUsers(): boolean {
  return !/^\s*0\s+\d+\s+1\s*$/.test(readFileSync('/proc/self/uid_map', 'utf8'));
}

function withoutPrivileges({ spec }: V1Pod, container: V1Container, command: string[]): string[] {
  const { runAsUser = 0, runAsGroup = 0 } = { ...spec.securityContext, ...container.securityContext };
  const user = hasOtherUsers() ? [`--reuid=${runAsUser}`, `--regid=${runAsGroup}`, '--clear-groups'] : [];
  return ['setpriv', '--no-new-privs', '--bounding-set=-all', '--inh-caps=-all', ...user, '--', ...command];
}

function withEnvironment(pod: V1Pod, container: V1Container, command: string[]): string[] {
  // A runtime gives this HOME to a user that the image does not know.
  const variables = { PATH, HOME: '/', ...environmentOf(pod, container) };
  const assignments = Object.entries(variables).map(([name, value]) => `${name}=${value}`);
  return ['env', '-i', ...assignments, ...command.map((word) => expand(word, variables))];
}

function volumeMountsOf(sandbox: Sandbox, { volumeMounts = [] }: V1Container): Mount[] {
  return volumeMounts.map(({ name, mountPath, readOnly }) => {
    const { emptyDir } = sandbox.object.spec.volumes.find((volume) => volume.name === name);
    return { source: sandbox.volume(name), path: mountPath, isWritable: Boolean(emptyDir) && !readOnly };
  });
}

/** Each wrapper ends in an exec, so the Program's signals reach the command itself. */
function run(sandbox: Sandbox, container: V1Container, logName: string, command: string[]): Program {
  const { object, network, commonMounts } = sandbox;
  const { entryPoint, files, isDistroless } = imageOf(container.image);
  if (isDistroless) assert.equal(command[0], entryPoint[0], `a distroless image has no ${command[0]}`);
  const imageMounts = Object.entries(files).map(([path, source]) => ({ source, path }));
  const mounts = [...commonMounts, ...imageMounts, ...volumeMountsOf(sandbox, container)];
  const confined = withoutPrivileges(object, container, withEnvironment(object, container, command));
  const [first, ...args] = network.entering(inRootFolder(mounts, confined));
  const program = new Program(`${object.metadata.name}-${logName}`, first, args, { PATH: SYSTEM_PATH });
  // So that the container's user can open /dev/stdout.
  for (const file of [program.stdoutFile, program.stderrFile]) chmodSync(file, 0o666);
  return program;
}

export function startContainer(sandbox: Sandbox, container: V1Container): Program {
  const { name, image, command = imageOf(image).entryPoint, args = [] } = container;
  return run(sandbox, container, name, [...command, ...args]);
}

/** Returns the exit code of its `preStop` command, which is 0 if it has none and null if the grace period ran out. */
export async function runPreStop(sandbox: Sandbox, container: V1Container): Promise<number | null> {
  const command = container.lifecycle?.preStop?.exec?.command;
  if (!command) return 0;
  const hook = run(sandbox, container, `${container.name}-hook`, command);
  const { terminationGracePeriodSeconds = 30 } = sandbox.object.spec;
  const deadline = setTimeout(() => hook.child.kill('SIGKILL'), terminationGracePeriodSeconds * 1000);
  const code = await hook.exited;
  clearTimeout(deadline);
  return code;
}
