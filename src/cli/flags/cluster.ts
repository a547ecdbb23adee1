import type { Command } from 'commander';

export function addClusterFlags(command: Command): Command {
  return command
    .optionsGroup('Which cluster:')
    .option('--kubeconfig <file>', "the cluster (default: $KUBECONFIG, the pod's, or ~/.kube/config)")
    .option('--context <name>', "one of the kubeconfig's contexts")
    .option('--apiserver-host <url>', "replaces the API server's address")
    .optionsGroup('Options:');
}
