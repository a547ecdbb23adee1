// A RoutePolicy's `jwt` and `oidc` through a real Envoy. guards-identity.test.ts asks them in every way.
import { describe } from 'node:test';
import { Site } from './route-policy/site.ts';
import { claimCases, combinedCases, keyCases, tokenCases } from './sign-in/jwt-cases.ts';
import { changeCases, sessionCases } from './sign-in/oidc-cases.ts';

const sharedSite = await Site.planned('shared');

describe('a policy', () => {
  const site = sharedSite();
  describe('with jwt', () => {
    for (const cases of [keyCases, claimCases, tokenCases, combinedCases]) cases(site);
  });
  describe('with oidc', () => {
    for (const cases of [sessionCases, changeCases]) cases(site);
  });
});
