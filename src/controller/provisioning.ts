import { type InfrastructureState, wantedInfrastructure } from '../gateway/infrastructure.ts';
import type { GatewayTranslation } from '../gateway/translate.ts';
import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import type { CertificateKeeper } from '../pki/keeper.ts';
import { Provisioner } from '../provision/provisioner.ts';
import { readGatewayTemplate } from '../provision/template.ts';
import { UserError } from '../support/errors.ts';
import type { Controller } from './controller.ts';

const NO_TEMPLATE: InfrastructureState = {
  addresses: [],
  pending: {
    reason: 'NoResources',
    message:
      'This controller makes no pods or Service, since it has no --gateway-template. ' +
      'Install the Helm chart with gatewayAPI.enabled=true.',
  },
};

export function provisionerOf(
  { graph, scheduler, objects, log, options, cluster, translation: { gatewayApi } }: Controller,
  templateFile: string | undefined,
  keeper: CertificateKeeper | undefined,
): Provisioner | undefined {
  if (templateFile === undefined) return undefined;
  if (!cluster || !gatewayApi || !keeper) {
    throw new UserError('--gateway-template needs a cluster, --gateway-api and --tls-secret. Give them too.');
  }
  return new Provisioner({
    graph,
    scheduler,
    objects,
    log,
    keeper,
    client: cluster.client,
    template: readGatewayTemplate(templateFile),
    // It reads each key, so that a Gateway that is still loading does not pass for one that has gone.
    served: graph.memo('provisionedGateways', (key, read) =>
      key !== options.sharedGateway && read.get(gatewayApi.gateways, key) ? true : undefined,
    ),
    infrastructure: wantedInfrastructure(graph, gatewayApi),
    namespace: options.watchNamespace || undefined,
  });
}

export function statesWithoutProvisioner(
  graph: Graph,
  { gateways }: GatewayTranslation,
): Collection<InfrastructureState> {
  return graph.derive('infrastructureStates', gateways, () => NO_TEMPLATE);
}
