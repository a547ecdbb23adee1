import { checksAddress } from '../../model/access.ts';
import { testsClientAddress } from '../../model/client-source.ts';
import type { Host } from '../../model/host.ts';
import type { HttpSettings } from '../../model/http-settings.ts';
import { isBehindProxies } from '../../model/http-settings.ts';
import type { Route } from '../../model/route.ts';
import { TYPE_URL_PREFIX } from '../../protobuf/schema.ts';
import { shortHash } from '../../support/hash.ts';
import type { Draft } from '../../xds/resource.ts';
import { COMPOSITE, composite } from '../api/filters.ts';
import type { HeaderMutation, HttpFilter, Packed } from '../api/generated.ts';
import { settingHeader } from '../api/headers.ts';
import { execute, headerInput, matches, when } from '../api/matchers.ts';
import { pack } from '../api/pack.ts';
import { prefixOf } from '../http/client-address.ts';
import { INTERNAL } from '../internal-headers.ts';
import { ADS } from '../names.ts';
import { luaFilter } from './lua.ts';

// An open connection keeps the connection manager that it began with, and so goes on believing proxies that are no
// longer trusted. This one filter is a resource of its own, whose changes reach open connections too. It knows an
// outdated one by a mark that its connection manager sets, and then runs envoy/proxy-trust.lua.

export const TRUST_CHECK = 'proxy-trust';

/** Stands for the header that lists the client. */
const listOf = ({ trustedProxies }: HttpSettings): string => shortHash(trustedProxies?.addressHeader ?? '');

function settingsOf(http: HttpSettings): object {
  const { proxyProtocol, proxyHeaderSenders, trustedProxies } = http;
  return {
    senders: proxyProtocol ? proxyHeaderSenders.map(prefixOf) : undefined,
    proxies: trustedProxies?.ranges.map(prefixOf),
    list: listOf(http),
    believesOrigin: trustedProxies?.believeOrigin,
  };
}

const markOf = (http: HttpSettings): string => `${listOf(http)} ${shortHash(JSON.stringify(settingsOf(http)))}`;

export function markTrust(http: HttpSettings): HeaderMutation {
  return settingHeader(INTERNAL.trust, markOf(http));
}

function checkOf(http: HttpSettings): Packed {
  const isCurrent = matches(headerInput(INTERNAL.trust), markOf(http));
  const review = execute(TRUST_CHECK, luaFilter(TRUST_CHECK, settingsOf(http)));
  return composite(when({ not_matcher: isCurrent }, review));
}

/** It exists even when no proxy is trusted, since older connections still ask for it. */
export function trustCheckOf(http: HttpSettings): Draft {
  return { message: { name: TRUST_CHECK, typed_config: checkOf(http) } };
}

/**
 * A connection that believes nobody has no trust to lose, so the filter is off there. It must be listed all the same:
 * Envoy asks for the resource only while a listener starts.
 */
export function trustCheckFilter(http: HttpSettings): HttpFilter {
  const config_discovery = {
    config_source: ADS,
    type_urls: [TYPE_URL_PREFIX + COMPOSITE],
    // Without these, requests would get 500 until the resource has been asked for and sent.
    default_config: isBehindProxies(http) ? checkOf(http) : pack(COMPOSITE, {}),
    apply_default_config_without_warming: true,
  };
  return { name: TRUST_CHECK, config_discovery, disabled: !isBehindProxies(http) };
}

function isGuardedByAddress(route: Route): boolean {
  return testsClientAddress(route) || checksAddress(route.access);
}

/** Tells the script that the host's guards would judge by an address that is no longer believed. */
export function trustMetadataOf({ routes }: Host): { isGuarded: true } | undefined {
  return routes.some(isGuardedByAddress) ? { isGuarded: true } : undefined;
}
