// Cases as lists of requests, each with what must come of it.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { parentRef, routeObject } from '../../rig/gateway-objects.ts';
import { policyTarget } from '../../rig/route-policies.ts';
import { type Ask, type Asking, outcomeOf, type Site } from './site.ts';

export type Step = [Asking, string | number];

export const GRPC = { http2: true, method: 'POST', headers: { 'content-type': 'application/grpc' } };

export async function assertSteps(ask: Ask, steps: Step[]): Promise<void> {
  for (const [at, [request, outcome]] of steps.entries()) {
    assert.equal(outcomeOf(await ask(request)), outcome, `step ${at}: ${JSON.stringify(request)}`);
  }
}

export function checking(title: string, ask: Ask, ...steps: Step[]): void {
  it(title, () => assertSteps(ask, steps));
}

/** The platform's policy targets a new listener, which has a route with these rules. */
export function guardedBy(site: Site, platform: object, ...rules: object[]): Ask {
  const name = site.newName();
  site.listeners.push({ name, hostname: `${name}.test` });
  site.policy({ ...platform, targetRefs: [policyTarget('edge', { sectionName: name })] });
  site.objects.push(routeObject('HTTPRoute', name, { parents: [parentRef('edge', { sectionName: name })], rules }));
  return site.asking(`${name}.test`);
}
