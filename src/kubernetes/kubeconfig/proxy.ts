import ipaddr from 'ipaddr.js';

// The rules are those of Go, and so of kubectl. Node's libraries for this know no address ranges, which is how a
// cluster is commonly named in NO_PROXY.

/** The proxy that the environment names for this server, if any. */
export function proxyFromEnvironment(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const isHttps = server.protocol === 'https:';
  const proxy = isHttps ? env.HTTPS_PROXY || env.https_proxy : env.HTTP_PROXY || env.http_proxy;
  const host = withoutBrackets(server.hostname);
  if (!proxy || isLoopback(host)) return undefined;

  const port = server.port || (isHttps ? '443' : '80');
  const exemptions = (env.NO_PROXY || env.no_proxy || '').toLowerCase().split(',');
  if (exemptions.some((entry) => exempts(entry.trim(), host, port))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function withoutBrackets(host: string): string {
  return host.replace(/^\[(.*)\]$/, '$1');
}

function isLoopback(host: string): boolean {
  return host === 'localhost' || (ipaddr.isValid(host) && ipaddr.process(host).range() === 'loopback');
}

function exempts(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const address = ipaddr.isValid(host) ? ipaddr.parse(host) : undefined;
  if (ipaddr.isValidCIDR(entry)) {
    const range = ipaddr.parseCIDR(entry);
    return address?.kind() === range[0].kind() && address.match(range);
  }

  const [, entryHost = entry, entryPort = port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  const name = withoutBrackets(entryHost).replace(/^\*\./, '.');
  if (name === '' || entryPort !== port) return false;
  if (address) return ipaddr.isValid(name) && ipaddr.parse(name).toString() === address.toString();
  // `.example.com` stands for the names below it, and `example.com` for itself too.
  return name.startsWith('.') ? host.endsWith(name) : host === name || host.endsWith(`.${name}`);
}
