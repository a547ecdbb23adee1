import type { Collection } from '../incremental/collection.ts';
import type { Graph } from '../incremental/graph.ts';
import type { Problem } from '../model/problem.ts';
import { type GatewayFault, problemsFrom } from './faults.ts';
import type { GatewayLookups } from './lookups.ts';
import { type GatewayParameters, readParameters } from './parameters.ts';

export interface OwnClass {
  generation: number;
  parameters?: GatewayParameters;
  refusal?: GatewayFault;
  problems: Problem[];
}

/** The GatewayClasses that name this controller. */
export function selectClasses(graph: Graph, { objects, options }: GatewayLookups): Collection<OwnClass> {
  return graph.derive('ownGatewayClasses', objects.gatewayClasses, ({ generation, spec }, read, key) => {
    if (spec.controllerName !== options.controllerName) return undefined;
    const found = spec.parametersRef && readParameters(read, objects, spec.parametersRef, 'spec.parametersRef');
    if (!found || 'parameters' in found) return { generation, ...found, problems: [] };
    return { generation, refusal: found.fault, problems: problemsFrom({ kind: 'GatewayClass', key }, [found.fault]) };
  });
}
