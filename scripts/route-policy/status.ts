// Gateway API's PolicyStatus, and what discovery has found. Only the CRD needs its schema, since a status in a file is not read.
import { z } from 'zod';

const MAX_NAME = 253;

const condition = z.object({
  type: z.string().max(316).describe('What the condition is about. Portico writes `Accepted`.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether it holds.'),
  reason: z.string().min(1).max(1024).describe('`Accepted`, `Invalid`, `RefNotPermitted` or `TargetNotFound`.'),
  message: z.string().max(32_768).describe('What is wrong, and how to mend it.'),
  observedGeneration: z.int().min(0).optional().describe("The policy's generation that was judged."),
  lastTransitionTime: z.string().meta({ format: 'date-time', description: 'When `status` last changed.' }),
});

const ancestorRef = z.object({
  group: z.string().max(MAX_NAME).optional().describe("The object's API group."),
  kind: z.string().max(63).optional().describe('Its kind.'),
  namespace: z.string().max(63).optional().describe('Its namespace.'),
  name: z.string().min(1).max(MAX_NAME).describe('Its name.'),
  sectionName: z.string().max(MAX_NAME).optional().describe('One of its listeners.'),
  port: z.int().min(1).max(65_535).optional().describe('The port of its listeners.'),
});

const ancestor = z.object({
  ancestorRef: ancestorRef.describe('A target of the policy, or a route or Ingress that names it.'),
  controllerName: z.string().min(1).max(MAX_NAME).describe('The controller that wrote this entry.'),
  conditions: z.array(condition).min(1).max(8).describe('Whether the policy holds there.'),
});

const provider = z.object({
  issuer: z.string().describe('The issuer that was asked.'),
  authorizationEndpoint: z.string().describe('Where browsers sign in.'),
  tokenEndpoint: z.string().describe('Where the proxy gets tokens.'),
  endSessionEndpoint: z.string().optional().describe('Where browsers sign out.'),
  jwksURI: z.string().optional().describe('Where the proxy gets keys.'),
});

export const policyStatusSchema = z.object({
  ancestors: z.array(ancestor).max(16).describe('What the policy is attached to, Gateways first.'),
  provider: provider.optional().describe('What OpenID discovery last found. It is used while the provider is down.'),
});
