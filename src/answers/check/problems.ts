// Turns the model's problems into findings. A missing object is an error in a cluster, and only a warning in files.
import { type Problem, type Reason, severityOf } from '../../model/problem.ts';
import { splitKey } from '../../objects/keys.ts';
import type { Objects } from '../../objects/objects.ts';
import { likelySpelling } from '../../support/spelling.ts';
import type { Inventory } from '../survey/inventory.ts';
import { isServedByNginx } from './certificates.ts';
import type { Finding } from './report.ts';

const MISSING: ReadonlySet<Reason> = new Set(['MissingService', 'MissingSecret', 'MissingConfigMap']);
const NAMED_OBJECT = /\b(Service|Secret|ConfigMap) ([^\s/]+\/[^\s,]+)/;
const MISSING_POLICY = /\bRoutePolicy (\S+) does not exist/;
/** Comparing every missing name with more than these would be slow. */
const MOST_SPELLINGS = 300;

export class ProblemJudge {
  readonly #inventory: Inventory;
  readonly #servicesByNamespace = new Map<string, string[]>();

  constructor(inventory: Inventory) {
    this.#inventory = inventory;
    for (const [key] of inventory.objects.services.entries()) {
      const [namespace, name] = splitKey(key);
      const names = this.#servicesByNamespace.get(namespace) ?? [];
      names.push(name);
      this.#servicesByNamespace.set(namespace, names);
    }
  }

  findingOf(problem: Problem, { secrets }: Objects): Finding {
    const { reason, field, message, fix, closes } = problem;
    const finding: Finding = { severity: severityOf(problem), reason, field, message, fix };
    if (closes || reason === 'RoutesClosed') finding.closes = true;
    if (MISSING.has(reason)) return this.#missing(finding);
    const [, policy] = MISSING_POLICY.exec(message) ?? [];
    if (policy) return this.#missingPolicy(finding, policy);
    if (reason === 'MissingPort') return { ...finding, severity: 'error' };
    // ingress-nginx gives such a canary its traffic.
    if (reason === 'OrphanCanary' && message.includes('another namespace')) return { ...finding, severity: 'error' };
    if (reason === 'UnusableCertificate' && isServedByNginx(secrets.get(NAMED_OBJECT.exec(message)?.[2] ?? ''))) {
      return { ...finding, severity: 'error', message: `${message} ingress-nginx does not refuse it.` };
    }
    return finding;
  }

  #missing(finding: Finding): Finding {
    const { cluster, refused } = this.#inventory;
    const [named, kind, key = ''] = NAMED_OBJECT.exec(finding.message) ?? [];
    if (named && refused.has(named)) return notChecked(finding.field, `You may not read the ${named}.`);
    const suggestion = kind === 'Service' ? this.#suggestService(key) : undefined;
    if (cluster) return { ...finding, severity: 'error', fix: suggestion ?? finding.fix };
    const effect = finding.closes ? ' Without it, routes are closed.' : '';
    return {
      severity: 'warning',
      reason: finding.reason,
      field: finding.field,
      message: named ? `The ${named} is not in these files.${effect}` : finding.message,
      fix: suggestion ?? 'Add it, or make sure that the cluster has it.',
      absent: named,
    };
  }

  #missingPolicy(finding: Finding, key: string): Finding {
    const { cluster, objects } = this.#inventory;
    const { field } = finding;
    if (objects.unlisted.get('routePolicies') === 'forbidden')
      return notChecked(field, 'You may not list RoutePolicies.');
    if (objects.routePolicies.get(key)) {
      const message = `Portico runs without --gateway-api, so it does not read the RoutePolicy ${key}. Routes are closed.`;
      return { ...finding, reason: 'MissingPolicy', message, fix: 'In the chart, set gatewayAPI.enabled=true.' };
    }
    const [namespace, name] = splitKey(key);
    const names = [...objects.routePolicies.values()].flatMap((one) => (one.namespace === namespace ? one.name : []));
    const meant = names.length <= MOST_SPELLINGS ? likelySpelling(name, names) : undefined;
    const suggestion = meant && `Did you mean ${meant}?`;
    if (cluster) return { ...finding, reason: 'MissingPolicy', fix: suggestion ?? finding.fix };
    const message = `The RoutePolicy ${key} is not in these files. Without it, routes are closed.`;
    const fix = suggestion ?? 'Add it, or make sure that the cluster has it.';
    return { severity: 'warning', reason: 'MissingPolicy', field, message, fix };
  }

  #suggestService(key: string): string | undefined {
    const [namespace, name] = splitKey(key);
    const names = this.#servicesByNamespace.get(namespace) ?? [];
    const meant = names.length <= MOST_SPELLINGS ? likelySpelling(name, names) : undefined;
    // app2 beside app1 is a sibling, and no slip.
    if (meant?.replace(/\d/g, '') === name.replace(/\d/g, '')) return undefined;
    return meant && `Did you mean ${meant}?`;
  }
}

function notChecked(field: string, cause: string): Finding {
  return { severity: 'notice', reason: 'NotChecked', field, message: `${cause} What depends on that was not checked.` };
}
