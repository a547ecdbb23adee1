// The directives that change how a request is read: who its client is, and which headers it may have.
import type { Cidr } from '../../model/access.ts';
import type { ClientSource, HeaderTolerance, Route } from '../../model/route.ts';
import { ValueError } from '../../references/value-error.ts';
import { clientAddressOptions } from '../features/client-address.ts';
import { connectionOptions } from '../features/connections.ts';
import { cidr, headerName, onOff } from '../options/parsers.ts';
import type { Context } from '../routes/context.ts';
import type { Directive } from './syntax.ts';

export interface IntakeEffects {
  proxies?: Cidr[];
  clientHeader?: string;
  followsProxies?: boolean;
  allowsUnderscores?: boolean;
  ignoresInvalidNames?: boolean;
  maxHeaderKb?: number;
}

/** A cap, since one host's `large_client_header_buffers` raises the limit for every connection. */
const MAX_HEADER_KB = 1024;

export const INTAKE_DIRECTIVES: Record<string, (effects: IntakeEffects, args: string[]) => void> = {
  set_real_ip_from(effects, [range = '']) {
    effects.proxies ??= [];
    effects.proxies.push(cidr(range));
  },
  real_ip_header(effects, [name = '']) {
    if (name === 'proxy_protocol') throw new ValueError('asks for what only use-proxy-protocol can do', '');
    effects.clientHeader = headerName(name);
  },
  real_ip_recursive(effects, [word = '']) {
    effects.followsProxies = onOff(word);
  },
  underscores_in_headers(effects, [word = '']) {
    effects.allowsUnderscores = onOff(word);
  },
  ignore_invalid_headers(effects, [word = '']) {
    effects.ignoresInvalidNames = onOff(word);
  },
  large_client_header_buffers(effects, args) {
    effects.maxHeaderKb = Math.min(connectionOptions.headerBuffers.parse(args.join(' ')), MAX_HEADER_KB);
  },
};

export function admitsUnderscores({ name, args: [word] }: Directive): boolean {
  return (name === 'underscores_in_headers' && word === 'on') || (name === 'ignore_invalid_headers' && word === 'off');
}

/** What the snippet leaves open is as the ConfigMap has it, or else nginx's default. */
function clientSourceOf(
  context: Context,
  { proxies, clientHeader, followsProxies }: IntakeEffects,
): ClientSource | undefined {
  if (!proxies && !clientHeader && followsProxies === undefined) return undefined;
  const { forwardedHeaders, realIp, proxyProtocol, trusted, header } = clientAddressOptions;
  const readsHeader = context.value(forwardedHeaders) || context.value(realIp);
  const isInherited = readsHeader || context.value(proxyProtocol);
  // The PROXY header still names the client, and the listener has already read it.
  if (!clientHeader && context.value(proxyProtocol)) return undefined;
  return {
    proxies: proxies ?? (isInherited ? context.value(trusted) : []),
    header: clientHeader ?? (readsHeader ? context.value(header) : 'x-real-ip'),
    recursive: followsProxies ?? isInherited,
  };
}

function namesOf(context: Context, effects: IntakeEffects): HeaderTolerance['names'] {
  if (effects.ignoresInvalidNames === false) return 'any';
  return effects.allowsUnderscores && context.value(connectionOptions.ignoreInvalid) ? 'underscores' : undefined;
}

/** Sets the route's `clientSource` and `tolerates`, if its snippets ask for them. */
export function applyIntake(route: Route, context: Context, effects: IntakeEffects): void {
  const clientSource = clientSourceOf(context, effects);
  if (clientSource) route.clientSource = clientSource;
  const names = namesOf(context, effects);
  if (names || effects.maxHeaderKb) route.tolerates = { names, maxKb: effects.maxHeaderKb };
}
