// Finds the programs that the tests run, and installs missing ones from conda-forge.

import { spawnSync } from 'node:child_process';
import { existsSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { findFirewallBinary } from '../../src/controller/firewall-binary.ts';

const PACKAGES = {
  etcd: 'etcd',
  'kube-apiserver': 'kubernetes-server=1.34.3',
  'kube-controller-manager': 'kubernetes-server=1.34.3',
  'kube-proxy': 'kubernetes-server=1.34.3',
  kubectl: 'kubernetes-client=1.34.3',
  helm: 'kubernetes-helm',
  prometheus: 'prometheus',
  go: 'go-nocgo',
  traefik: 'traefik=3.7.1',
  nginx: 'nginx',
};
const INSTALLERS = ['micromamba', 'mamba', 'conda'];
export const CACHE = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'portico-test');

export type Tool = keyof typeof PACKAGES;

const prefixOf = (tool: Tool): string => join(CACHE, PACKAGES[tool].replace('=', '-'));

function findProgram(name: string, folders = process.env.PATH?.split(delimiter) ?? []): string | undefined {
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

function findTool(tool: Tool): string | undefined {
  const assets = process.env.KUBEBUILDER_ASSETS;
  return (
    findProgram(tool, assets ? [assets] : []) ?? findProgram(tool) ?? findProgram(tool, [join(prefixOf(tool), 'bin')])
  );
}

function install(tool: Tool): void {
  const installer = INSTALLERS.find((name) => findProgram(name));
  if (!installer) return;
  const prefix = prefixOf(tool);
  console.error(`Installing ${PACKAGES[tool]} from conda-forge into ${prefix}`);
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge'];
  const { status } = spawnSync(installer, [...args, PACKAGES[tool]], { stdio: ['ignore', 'ignore', 'inherit'] });
  if (status !== 0) rmSync(prefix, { recursive: true, force: true });
}

/** Why these tools cannot be run, or false if they can. It suits the `skip` option of a test. */
export function lacking(...tools: Tool[]): string | false {
  const missing = tools.filter((tool) => !findTool(tool));
  if (missing.length === 0) return false;
  return `${missing.join(', ')} not found in $KUBEBUILDER_ASSETS or $PATH, nor installed by any of ${INSTALLERS.join(', ')}`;
}

/** Tries to install those that are missing. It needs the network, so call it outside the namespace. */
export function obtainTools(...tools: Tool[]): void {
  for (const tool of tools) {
    if (!findTool(tool)) install(tool);
  }
}

export function toolPath(tool: Tool): string {
  const path = findTool(tool);
  if (!path) throw new Error(String(lacking(tool)));
  return path;
}

/** The Envoy that test/run.ts has obtained. */
export function envoyPath(): string {
  if (!process.env.ENVOY) throw new Error('$ENVOY is not set; run this file with `npx tsx test/run.ts FILE`');
  return process.env.ENVOY;
}

export function lackingFirewall(): string | false {
  return !findFirewallBinary() && 'it is not built, and `npm run build:waf` needs Go';
}
