import { splitKey } from '../../objects/keys.ts';
import type { Translation } from '../../translation/build-model.ts';
import { assumeCertificates, assumedCertificatesNote, mayExist } from '../gateways/assumed-certificates.ts';
import { assumePolicySecrets } from '../gateways/assumed-policy-secrets.ts';
import { usesGatewayApi } from '../gateways/objects.ts';
import type { Survey } from '../survey/survey.ts';
import { translateGatewaysOf } from '../survey/take-survey.ts';
import { gatewayRows, type ServedGateways } from './gateways.ts';
import type { IngressListing } from './list.ts';
import { policyRows } from './policies.ts';
import { listedRoutes } from './routes.ts';

/** The listing with Gateways, routes and policies. With `namespace`, its own and the Gateways that its routes name. */
export async function withGatewayApi(
  listing: IngressListing,
  survey: Survey,
  namespace?: string,
): Promise<IngressListing> {
  const { inventory, gatewayControllers } = survey;
  if (!usesGatewayApi(inventory.objects)) return listing;
  const all: ServedGateways[] = [];
  const translations: Translation[] = [];
  const assumed: string[] = [];
  for (const controller of gatewayControllers) {
    const { graph, objects, translation } = await translateGatewaysOf(inventory, controller);
    assumed.push(...assumeCertificates(objects, (source) => mayExist(inventory, source)));
    assumed.push(...assumePolicySecrets(objects, (source) => mayExist(inventory, source)));
    graph.settle();
    translations.push(translation);
    if (translation.gatewayApi) all.push({ controller, gatewayApi: translation.gatewayApi });
  }
  const isWanted = ({ name }: { name: string }): boolean => !namespace || splitKey(name)[0] === namespace;
  const allGateways = gatewayRows(inventory, all);
  const routes = listedRoutes(inventory, all, allGateways).filter(isWanted);
  const named = new Set(routes.flatMap(({ parents }) => parents.map(({ object }) => object)));
  const gateways = allGateways.filter((row) => isWanted(row) || named.has(`Gateway ${row.name}`));
  const policies = policyRows(survey, translations).filter(isWanted);
  if (gateways.length + routes.length + policies.length === 0) return listing;
  return {
    ...listing,
    notes: [...listing.notes, ...assumedCertificatesNote(assumed)],
    ...(gateways.length + routes.length > 0 && { gateways, routes }),
    ...(policies.length > 0 && { policies }),
  };
}
