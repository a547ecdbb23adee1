import { RISKS, setting } from '../options/option.ts';
import { anything, boolean, listOf, oneOf } from '../options/parsers.ts';

export const policyOptions = {
  allowSnippets: setting('allow-snippet-annotations', {
    parse: boolean,
    default: 'false',
    help: 'Lets Ingresses carry snippets. They also need `annotations-risk-level: Critical`.',
    differs: 'While it is off, a snippet that might be a guard closes its routes instead of being dropped.',
  }),
  riskLevel: setting('annotations-risk-level', {
    parse: oneOf(...RISKS),
    default: 'High',
    help: 'The riskiest kind of annotation that an Ingress may carry.',
    differs: 'An Ingress above the level keeps its paths and answers 503.',
  }),
  blockedWords: setting('annotation-value-word-blocklist', {
    parse: listOf(anything),
    help: 'Words that no annotation may hold.',
    differs: 'An Ingress that holds one keeps its paths and answers 503.',
  }),
  crossNamespace: setting('allow-cross-namespace-resources', {
    parse: boolean,
    default: 'false',
    help: 'Lets annotations name Secrets and ConfigMaps of other namespaces.',
    differs: 'It also governs `custom-headers` and canaries in another namespace than their main Ingress.',
  }),
  strictPaths: setting('strict-validate-path-type', {
    parse: boolean,
    default: 'true',
    help: 'Makes the webhook refuse Exact and Prefix paths that hold more than letters, digits and `/._-`.',
  }),
};
