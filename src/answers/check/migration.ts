// Finds the Services, addresses and Lease that the steps of docs/migration.md ask for.
import { type InstalledController, nameOfController, type Survey } from '../survey/survey.ts';
import type { Migration } from './report.ts';

function serviceOf(controller: InstalledController, { inventory }: Survey): Migration['from'] {
  const service = controller.publishService;
  const found = inventory.objects.services.get(service ?? '');
  const addresses = [...(found?.loadBalancerAddresses ?? []), ...(found?.externalIPs ?? [])];
  return { workload: nameOfController(controller), service, addresses };
}

/** One for each ingress-nginx that was examined, or in whose place a Portico was. */
export function migrationsIn(survey: Survey): Migration[] {
  const installations = survey.controllers.filter(({ product }) => product === 'ingress-nginx');
  return installations.flatMap((nginx) => {
    const { ingressClass } = nginx.options.classes;
    const portico = survey.chosen.find(
      ({ product, options }) => product === 'portico' && options.classes.ingressClass === ingressClass,
    );
    if (!portico && !survey.chosen.includes(nginx)) return [];
    const { lease, writesStatus } = nginx;
    return [{ from: serviceOf(nginx, survey), to: portico && serviceOf(portico, survey), lease, writesStatus }];
  });
}

function serviceLine(whose: string, flag: string, { service, addresses: [address] }: Migration['from']): string {
  if (service === undefined)
    return `  ${whose} has no --publish-service. For compare ${flag}, take its nodes' address.`;
  const use = address ? `portico compare ${flag} ${address}` : `give its address to portico compare ${flag}`;
  return `  ${whose}'s Service is ${service}: ${use}`;
}

function leaseLine({ lease, writesStatus }: Migration): string {
  if (lease === undefined) {
    const fix = writesStatus ? ' Give it --update-status=false when you cut over.' : '';
    return `  ingress-nginx holds no Lease, so leave migration.lease empty.${fix}`;
  }
  return `  ingress-nginx's Lease is ${lease}: --set migration.lease=${lease}`;
}

export function migrationLines(migration: Migration): string[] {
  const { from, to } = migration;
  return [
    `To migrate from ${from.workload} (docs/migration.md):`,
    serviceLine('ingress-nginx', '--old', from),
    ...(to ? [serviceLine('Portico', '--new', to)] : []),
    leaseLine(migration),
  ];
}
