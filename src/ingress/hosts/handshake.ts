// A host's TLS handshake: `ssl-passthrough`, or else its certificate, client CA, ciphers and versions.

import type { ClientCa } from '../../model/certificate.ts';
import { DEFAULT_CERTIFICATE } from '../../model/certificate.ts';
import type { Handshake } from '../../model/server-name.ts';
import { PLAIN_SETTINGS } from '../../references/targets.ts';
import { isGuarded } from '../catalog.ts';
import { withEjectionSetting } from '../features/ejection.ts';
import { snippetOptions } from '../features/snippets.ts';
import { tlsOptions } from '../features/tls.ts';
import type { Option } from '../options/option.ts';
import { given } from '../options/values.ts';
import { backendKey, type HostRule } from '../parse/host-rule.ts';
import { VIA_CLUSTER_IP } from '../routes/backend-facts.ts';
import { serviceBackend } from '../routes/backends.ts';
import { Context, type Environment } from '../routes/context.ts';
import type { HostInfo } from '../routes/route-context.ts';
import { buildOverlay } from '../snippets/overlay.ts';
import { chooseHostOwner } from './whole-host.ts';

/** Nothing if no Ingress asks for `ssl-passthrough`, or if it cannot be granted. */
function tryPassthrough(env: Environment, host: HostInfo, hostRules: readonly HostRule[]): Handshake | undefined {
  const asking = host.ingresses.find(({ values }) => given(values, tlsOptions.passthrough));
  if (!asking) return undefined;
  const warn = (message: string, fix: string): undefined =>
    void new Context(env, asking).report(tlsOptions.passthrough, 'Overridden', message, fix);
  if (!env.controller.sslPassthrough) {
    return warn('TLS is terminated as usual.', 'Start Portico with --enable-ssl-passthrough.');
  }
  if (host.literal === undefined) return warn('Only an exact host can be passed through.', 'Name the host.');

  const rules = hostRules.flatMap(({ ingress, paths }) => paths.map((rule) => ({ ingress, rule })));
  const root = rules.find(({ rule }) => rule.path === '/');
  if (!root) return warn('The host has no path /, so TLS is terminated as usual.', 'Add that path.');
  // Otherwise one tenant could open another's Service to the world, past its guards.
  if (root.ingress.namespace !== asking.namespace) {
    return warn(
      `The path / belongs to ${root.ingress.key}, in another namespace, so TLS is terminated.`,
      'Set it there.',
    );
  }
  if (root.ingress.closedBecause) return undefined;
  if (host.ingresses.some(isGuarded)) {
    warn("The host's guards do not apply to connections that are passed through.", 'Enforce them in the pod.');
  }
  const key = backendKey(root.ingress.namespace, root.rule.backend);
  const { resolution } = env.read.require(env.lookups.backendFacts, `${key}${VIA_CLUSTER_IP}`);
  if ('fault' in resolution) return undefined;
  const settings = withEjectionSetting({ ...PLAIN_SETTINGS, protocol: 'stream' }, env.settings);
  const backend = serviceBackend(key, resolution, settings);
  return { kind: 'passthrough', shares: [{ backend, weight: 1 }] };
}

/**
 * A context with the `ssl_*` directives of the host's snippets. Their faults are reported when the routes are built.
 */
function withServerSnippets(env: Environment, host: HostInfo): Context {
  const plain = new Context(env);
  const annotated = host.ingresses.map(({ values }) => given(values, snippetOptions.server)).find(Boolean);
  // nginx chooses the version before it knows the host, so only what holds for all hosts counts.
  const own = annotated?.filter(({ name }) => name !== 'ssl_protocols');
  const lists = [given(env.settings, snippetOptions.http), own, given(env.settings, snippetOptions.everyServer)];
  const directives = lists.flatMap((list) => list ?? []).filter(({ name }) => name.startsWith('ssl_'));
  const overlay = buildOverlay(directives, plain, () => {});
  return new Context(env, undefined, overlay);
}

export interface HandshakeParts {
  /** The id of the host's own certificate, if a `tls` section covers it. */
  own?: string;
  /** The id of the certificate of the wildcard host above it. */
  inherited?: string;
  clientCa?: ClientCa;
}

/** Nothing if the host has no TLS settings of its own. */
export function buildHandshake(
  env: Environment,
  host: HostInfo,
  hostRules: readonly HostRule[],
  parts: HandshakeParts,
): Handshake | undefined {
  const passthrough = tryPassthrough(env, host, hostRules);
  if (passthrough) return passthrough;
  const snippets = withServerSnippets(env, host);
  const annotated = <T>(option: Option<T>): T | undefined =>
    chooseHostOwner(env, host.ingresses, option).annotated(option);
  const ciphers = annotated(tlsOptions.ciphers) ?? snippets.overlaid(tlsOptions.ciphers);
  const prefersServer = annotated(tlsOptions.preferServer) ?? snippets.value(tlsOptions.preferServer);
  const versions = snippets.overlaid(tlsOptions.protocols);
  if (!parts.own && !parts.clientCa && !ciphers && !versions && prefersServer) return undefined;
  const certificate = parts.own ?? parts.inherited ?? DEFAULT_CERTIFICATE;
  return {
    kind: 'terminate',
    certificate,
    clientCa: parts.clientCa,
    ciphers,
    ...(versions && { versions }),
    preferClientCiphers: prefersServer ? undefined : true,
  };
}
