// Behind a load balancer that ends TLS, ingress-nginx's own manifests send plain HTTP to this block of `http-snippet`:
//
//     server { listen 2443; return 308 https://$host$request_uri; }
import type { Parser } from '../options/option.ts';
import type { RedirectServer } from './syntax.ts';
import { type Directive, directives } from './syntax.ts';

const LISTEN = /^(?:\[::\]:)?([1-9]\d{0,4})( proxy_protocol)?$/;
const RETURN = /^(301|302|307|308) https:\/\/\$host\$request_uri$/;

function redirectPortOf({ name, block = [] }: Directive): RedirectServer | undefined {
  const argumentsOf = (wanted: string): string[] =>
    block.filter((directive) => directive.name === wanted).map(({ args }) => args.join(' '));
  const returns = argumentsOf('return');
  const listens = argumentsOf('listen');
  if (name !== 'server' || returns.length + listens.length !== block.length) return undefined;

  // The same port may be named once for IPv4 and once for IPv6.
  const [first, ...others] = listens.map((listen) => LISTEN.exec(listen));
  const status = RETURN.exec(returns[0] ?? '')?.[1];
  if (!first || !status || others.some((other) => other?.[1] !== first[1])) return undefined;
  const port = Number(first[1]);
  if (port > 65_535) return undefined;
  return { port, status: Number(status) as RedirectServer['status'], proxyProtocol: first[2] !== undefined };
}

/** The directives of `http-snippet`, with each `server` block that only redirects to HTTPS marked as such. */
export const httpDirectives: Parser<Directive[]> = (text) =>
  directives(text).map((directive) => ({ ...directive, redirectPort: redirectPortOf(directive) }));
