// What the fields of a RoutePolicy do in a Gateway's own fleet, through a real Envoy.

import { describe } from 'node:test';
import { backendCases } from './route-policy/backend-cases.ts';
import { loginCases, rateLimitCases } from './route-policy/guard-cases.ts';
import { oddValueCases } from './route-policy/odd-values.ts';
import { conditionCases, requestCases } from './route-policy/request-cases.ts';
import { responseCases } from './route-policy/response-cases.ts';
import { Site } from './route-policy/site.ts';
import { textCases } from './route-policy/text-cases.ts';

const newSite = await Site.planned('own');

describe("a RoutePolicy in a Gateway's own fleet", () => {
  const site = newSite();
  describe('logins', () => loginCases(site));
  describe('rate limits', () => rateLimitCases(site));
  describe('which requests a rule takes', () => conditionCases(site));
  describe('requests', () => requestCases(site));
  describe('responses', () => responseCases(site));
  describe('backends', () => backendCases(site));
  describe("a user's text", () => textCases(site));
  oddValueCases(site);
});
