import { type Command, InvalidArgumentError, Option } from 'commander';
import {
  DEFAULT_ANNOTATIONS_PREFIX,
  DEFAULT_CLUSTER_DOMAIN,
  DEFAULT_CONTROLLER_CLASS,
  DEFAULT_INGRESS_CLASS,
} from '../../ingress/controller-options.ts';
import { parseLabelSelector } from '../../objects/label-selector.ts';
import { messageOf } from '../../support/errors.ts';
import { parsePort, parseReference, switchFlag } from './parsers.ts';

function reference(name: string, description: string): Option {
  return new Option(`${name} <namespace/name>`, description).argParser(parseReference);
}

function parseNames(text: string): string[] {
  return text.split(',').flatMap((name) => name.trim() || []);
}

function checkedSelector(text: string): string {
  try {
    if (text !== '') parseLabelSelector(text);
    return text;
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

function parseDomain(text: string): string {
  const domain = text.toLowerCase().replace(/\.$/, '');
  if (/^[a-z0-9-]+(\.[a-z0-9-]+)*$/.test(domain)) return domain;
  throw new InvalidArgumentError('Write a domain such as cluster.local.');
}

export function addTranslationFlags(command: Command, ports = { http: 80, https: 443 }): Command {
  return command
    .optionsGroup('Which Ingresses:')
    .option('--ingress-class <name>', `the class in the legacy annotation (default: ${DEFAULT_INGRESS_CLASS})`)
    .option(
      '--controller-class <id>',
      `the spec.controller of our IngressClasses (default: ${DEFAULT_CONTROLLER_CLASS})`,
    )
    .addOption(switchFlag('--ingress-class-by-name', 'also serve the IngressClass named by --ingress-class'))
    .option('--ingress-class-names <names>', 'also serve the IngressClasses of these names, by commas', parseNames)
    .addOption(switchFlag('--ingress-class-only', 'serve no IngressClass that these flags do not name'))
    .addOption(switchFlag('--watch-ingress-without-class', 'also serve Ingresses that name no class'))
    .option('--watch-namespace <namespace>', 'serve this namespace alone')
    .option('--watch-namespace-selector <selector>', 'serve the namespaces with these labels', checkedSelector)
    .optionsGroup('How they are served:')
    .addOption(reference('--configmap', 'the ConfigMap of settings'))
    .addOption(reference('--tcp-services-configmap', 'the ConfigMap of TCP ports'))
    .addOption(reference('--udp-services-configmap', 'the ConfigMap of UDP ports'))
    .addOption(reference('--default-backend-service', 'the Service for requests that no rule takes'))
    .addOption(reference('--default-ssl-certificate', 'the Secret for hosts without a certificate'))
    .addOption(reference('--shared-gateway', "the Gateway that is served on the Ingresses' address"))
    .option('--annotations-prefix <prefix>', 'what annotations begin with', DEFAULT_ANNOTATIONS_PREFIX)
    .option(
      '--cluster-domain <domain>',
      'what completes NAME.NAMESPACE.svc in a URL',
      parseDomain,
      DEFAULT_CLUSTER_DOMAIN,
    )
    .addOption(switchFlag('--enable-ssl-passthrough', 'obey the ssl-passthrough annotation'))
    .addOption(switchFlag('--enable-topology-aware-routing', "obey the EndpointSlices' hints for zones"))
    .addOption(switchFlag('--disable-catch-all', 'serve no Ingress that has a defaultBackend'))
    .addOption(switchFlag('--disable-svc-external-name', 'refuse Services of type ExternalName'))
    .option('--http-port <port>', "Envoy's port for HTTP", parsePort, ports.http)
    .option('--https-port <port>', "Envoy's port for HTTPS", parsePort, ports.https)
    .addOption(switchFlag('--tls-offloaded', 'count all on --http-port as HTTPS, which a load balancer has decrypted'))
    .optionsGroup('Options:');
}
