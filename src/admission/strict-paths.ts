import type { Problem } from '../model/problem.ts';
import type { Ingress } from '../objects/types.ts';
import { keyOfIngress } from './trial.ts';

const PLAIN_PATH = /^[\w./-]*$/;

/** The paths that `strict-validate-path-type` forbids. They can be served, so only the webhook looks for them. */
export function strictPathFaults(ingress: Ingress): Problem[] {
  return ingress.rules.flatMap((rule, ruleIndex) =>
    rule.paths.flatMap(({ path, pathType }, pathIndex): Problem[] => {
      if (pathType === 'ImplementationSpecific' || PLAIN_PATH.test(path)) return [];
      return [
        {
          object: { kind: 'Ingress', key: keyOfIngress(ingress) },
          field: `spec.rules[${ruleIndex}].http.paths[${pathIndex}].path`,
          reason: 'InvalidValue',
          message: `path ${JSON.stringify(path)} cannot be used with pathType ${pathType}.`,
          fix: 'Use pathType ImplementationSpecific, or set strict-validate-path-type: "false" in the ConfigMap.',
        },
      ];
    }),
  );
}
