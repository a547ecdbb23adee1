import type { Command } from 'commander';
import type { ConnectOptions } from '../../kubernetes/connect.ts';

export interface ClusterFlags {
  kubeconfig?: string;
  context?: string;
  apiserverHost?: string;
}

export function addClusterFlags(command: Command): Command {
  return command
    .optionsGroup('Which cluster:')
    .option('--kubeconfig <file>', "the cluster (default: $KUBECONFIG, the pod's, or ~/.kube/config)")
    .option('--context <name>', "one of the kubeconfig's contexts")
    .option('--apiserver-host <url>', "replaces the API server's address")
    .optionsGroup('Options:');
}

export function connectOptionsOf({ kubeconfig, context, apiserverHost }: ClusterFlags): ConnectOptions {
  return { kubeconfig, context, apiServerHost: apiserverHost };
}
