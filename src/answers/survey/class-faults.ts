import { CLASS_ANNOTATION, classNameOf } from '../../ingress/parse/classes.ts';
import type { Ingress } from '../../objects/types.ts';
import { likelySpelling } from '../../support/spelling.ts';
import { type ControllerClaims, defaultClassesIn, isFromServiceList, takesClass } from './claims.ts';
import { nameOfController, type Survey } from './survey.ts';

/** Why nobody serves an Ingress or, in files, why nobody may once it is applied. */
export interface ClassFault {
  reason: 'MissingClass' | 'UnknownClass' | 'UnwatchedNamespace';
  field: string;
  message: string;
  fix: string;
}

const CLASS_FIELD = 'spec.ingressClassName';
const USUAL_CLASSES = ['nginx', 'portico'];

function knownClasses({ inventory, controllers }: Survey): string[] {
  const installed = controllers.filter(({ workload }) => workload).map(({ options }) => options.classes.ingressClass);
  const defined = [...inventory.objects.ingressClasses.values()].map(({ name }) => name);
  return [...new Set([...defined, ...installed])].sort();
}

function missingClass(survey: Survey): ClassFault {
  const { cluster, objects } = survey.inventory;
  const [fallback] = defaultClassesIn(objects);
  const known = knownClasses(survey);
  const fix = `Set ${CLASS_FIELD}${known.length > 0 ? ` to one of: ${known.join(', ')}` : ''}.`;
  const why = fallback ? ` The default class "${fallback.name}" is given to an Ingress only when it is created.` : '';
  const message = cluster
    ? `It names no class, and no controller is known to serve such Ingresses.${why}`
    : 'It names no class, so it is served only where the cluster has a default class.';
  return { reason: 'MissingClass', field: 'spec', message, fix };
}

function unknownClass(ingress: Ingress, name: string, survey: Survey): ClassFault | undefined {
  const { cluster, objects } = survey.inventory;
  const known = knownClasses(survey);
  const seesClasses = cluster ? !objects.unlisted.get('ingressClasses') : known.length > 0;
  const meant = likelySpelling(name, seesClasses ? known : [...known, ...USUAL_CLASSES]);
  if (!seesClasses && (meant === undefined || meant === name)) return undefined;
  if (!cluster && known.includes(name)) return undefined;

  const choice = known.length > 0 ? `, or name one of: ${known.join(', ')}` : '';
  return {
    reason: 'UnknownClass',
    field: ingress.className === undefined ? `metadata.annotations[${CLASS_ANNOTATION}]` : CLASS_FIELD,
    message:
      cluster && seesClasses
        ? `No controller takes the class ${JSON.stringify(name)}, so the Ingress is not served.`
        : `The class ${JSON.stringify(name)} is not known, so the Ingress may not be served.`,
    fix: meant && meant !== name ? `Did you mean ${meant}?` : `Create that IngressClass${choice}.`,
  };
}

function unwatchedNamespace(ingress: Ingress, name: string, survey: Survey): ClassFault | undefined {
  const owner = survey.controllers.find(({ options: { classes, watchNamespace, selectsNamespace } }) => {
    const hasClass = takesClass(classes, name, survey.inventory.objects);
    return hasClass && (watchNamespace !== undefined || selectsNamespace !== undefined);
  });
  if (!owner) return undefined;
  return {
    reason: 'UnwatchedNamespace',
    field: 'metadata.namespace',
    message: `The controller of its class (${nameOfController(owner)}) does not watch the namespace ${ingress.namespace}.`,
    fix: "Move the Ingress, or change the controller's --watch-namespace or --watch-namespace-selector.",
  };
}

export function classFaultOf(ingress: Ingress, claims: ControllerClaims, survey: Survey): ClassFault | undefined {
  // In files, a controller is assumed for whatever class is written, which proves nothing about the class.
  const isServed = claims.controllers.some(({ workload }) => workload ?? survey.inventory.cluster);
  if (isServed || claims.others.length > 0 || isFromServiceList(ingress)) return undefined;
  const name = classNameOf(ingress);
  if (name === undefined) return missingClass(survey);
  const unwatched = claims.controllers.length === 0 ? unwatchedNamespace(ingress, name, survey) : undefined;
  if (unwatched) return survey.isNarrowed ? undefined : unwatched;
  return unknownClass(ingress, name, survey);
}
