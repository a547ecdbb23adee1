// The translation vets rules without the firewall's own parser, so that `check` and the webhook need no Go. This has
// that parser look at each rule set that is served, and tells the owners of what it refuses all the same.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { RuleSet } from '../model/firewall.ts';
import type { Model } from '../model/model.ts';
import { ownerKey } from '../model/owner.ts';
import type { Problem } from '../model/problem.ts';
import { messageOf } from '../support/errors.ts';
import type { Controller } from './controller.ts';

const SETS_AT_ONCE = 50;
const TIMEOUT_MS = 60_000;
const MAX_REASON_LENGTH = 300;

/** For each, why it does not compile, or nothing. */
async function compile(binary: string, ruleSets: readonly RuleSet[]): Promise<(string | undefined)[]> {
  const running = promisify(execFile)(binary, ['check'], { timeout: TIMEOUT_MS, maxBuffer: 64 * 1024 * 1024 });
  // If it ends early, the promise says why.
  running.child.stdin
    ?.on('error', () => {})
    .end(ruleSets.map(({ rules }) => `${JSON.stringify({ rules })}\n`).join(''));
  const answers = (await running).stdout.trim().split('\n');
  return answers.map((line) => (JSON.parse(line) as { error?: string }).error?.slice(0, MAX_REASON_LENGTH));
}

function problemsOf({ hosts }: Model, errors: ReadonlyMap<string, string>): Problem[] {
  const byOwner = new Map<string, Problem>();
  for (const { routes } of errors.size > 0 ? hosts.values() : []) {
    for (const { origin, firewall } of routes) {
      const broken = firewall?.ruleSets.find(({ id }) => errors.has(id));
      if (!origin || !broken) continue;
      const effect = broken.blocks ? 'Its routes answer 503.' : 'Its requests are not inspected.';
      byOwner.set(ownerKey(origin.object), {
        object: origin.object,
        field: '',
        reason: 'RejectedByProxy',
        message: `The firewall cannot compile its rules: ${errors.get(broken.id)}. ${effect}`,
        fix: 'Correct the rule, in the annotation, the ConfigMap or the RoutePolicy that has it.',
      });
    }
  }
  return [...byOwner.values()];
}

export function checkRuleSets(controller: Controller, binary: string): void {
  const { model, scheduler, log } = controller;
  const checked = new Set<string>();
  const errors = new Map<string, string>();
  let isRunning = false;

  /** It also forgets those that are no longer in use. */
  function unchecked(): RuleSet[] {
    const inUse = new Map([...model.firewalls.values()].flatMap((used) => used.ruleSets.map((set) => [set.id, set])));
    for (const id of [...checked].filter((known) => !inUse.has(known))) {
      checked.delete(id);
      errors.delete(id);
    }
    return [...inUse.values()].filter(({ id }) => !checked.has(id)).slice(0, SETS_AT_ONCE);
  }

  async function catchUp(): Promise<void> {
    await controller.ready;
    for (let next = unchecked(); next.length > 0; next = unchecked()) {
      const verdicts = await compile(binary, next);
      for (const [at, { id }] of next.entries()) {
        const error = verdicts[at];
        checked.add(id);
        if (error) errors.set(id, error);
      }
    }
    isRunning = false;
    await scheduler.whenConsistent(() => controller.tell('rules', problemsOf(model, errors)));
  }

  function start(): void {
    if (isRunning) return;
    isRunning = true;
    catchUp().catch((error: unknown) => {
      isRunning = false;
      log.warn(`The firewall's rules could not be checked: ${messageOf(error)}`);
    });
  }
  model.firewalls.onChange(start);
  // Another owner may have taken up rules that are known to be broken.
  model.hosts.onChange(() => errors.size > 0 && start());
}
