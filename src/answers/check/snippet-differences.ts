// Where a snippet that is translated whole still behaves differently.
import { outlivesRegexes } from '../../ingress/snippets/kinds.ts';
import { type Directive, directives, everyDirective } from '../../ingress/snippets/syntax.ts';
import { losesServerCiphers } from './differences.ts';
import type { WrittenOptions } from './written.ts';

interface Snippet {
  /** The option's name. */
  name: string;
  written: WrittenOptions;
}

interface SnippetDifference {
  /** The case as a table of docs/differences.md names it. */
  documentedAs: string;
  says: string;
  shownBy(directive: Directive, snippet: Snippet): boolean;
}

const SET_BY_PROXY =
  /^(host|x-request-id|x-real-ip|x-scheme|x-original-forwarded-(for|host)|x-forwarded-(for|host|port|proto|scheme))$/i;
const SET_FOR_AUTH = /^(host|x-request-id|x-real-ip|x-forwarded-for|x-original-(url|method)|x-auth-request-redirect)$/i;

function repeatsHeader({ name, args: [header = '', value] }: Directive, snippet: Snippet): boolean {
  // Neither proxy heeds it for a whole host, and nginx sends no header that is empty.
  if (name !== 'proxy_set_header' || /^(server|http|main)-/.test(snippet.name) || value === '') return false;
  return (snippet.name === 'auth-snippet' ? SET_FOR_AUTH : SET_BY_PROXY).test(header);
}

function putsPathInQuery({ name, args }: Directive): boolean {
  const target = name === 'rewrite' ? args[1] : name === 'return' && args.at(-1);
  return /\?.*\$\{?([1-9]|uri\b|document_uri\b)/.test(target || '');
}

function isHiddenByRegexes({ name, args, block = [] }: Directive, { written }: Snippet): boolean {
  if (name !== 'location' || !args[0]?.startsWith('/') || !outlivesRegexes(block)) return false;
  return written.neighbours.some((other) => other.isOn('use-regex') || other.has('rewrite-target'));
}

function testsDisputedAddress({ name, args }: Directive, { written }: Snippet): boolean {
  if (name !== 'if' || !/\$remote_addr\b/.test(args.join(' '))) return false;
  const wayOf = (other: WrittenOptions): string =>
    directives(other.text('configuration-snippet'))
      .filter((directive) => directive.name.includes('real_ip'))
      .flatMap((directive) => directive.args)
      .join(' ');
  return new Set(written.neighbours.map(wayOf)).size > 1;
}

export const SNIPPET_DIFFERENCES: readonly SnippetDifference[] = [
  {
    documentedAs: '`proxy_set_header` for a header that the proxy sets',
    says: "replaces the proxy's own header, where ingress-nginx sends both values",
    shownBy: repeatsHeader,
  },
  {
    documentedAs: 'A test of `$request_uri`',
    says: 'tests the normalised path too, where ingress-nginx tests it only as it was sent',
    shownBy: ({ name, args }) => name === 'if' && /^\(?\s*\$request_uri\b/.test(args.join(' ')),
  },
  {
    documentedAs: '`$1` or `$uri` in a query',
    says: 'always escapes &, + and ; when it puts the path into a query',
    shownBy: putsPathInQuery,
  },
  {
    documentedAs: '`limit_req`',
    says: 'counts for each host apart, and lets a burst through without delay',
    shownBy: ({ name }) => name === 'limit_req',
  },
  {
    documentedAs: '`proxy_pass` in a `location` of a `server-snippet`',
    says: 'also sends X-Forwarded-For and the other headers of an Ingress, which nginx does not there',
    shownBy: ({ name }, snippet) => name === 'proxy_pass' && snippet.name === 'server-snippet',
  },
  {
    documentedAs: 'A `location` in a `server-snippet`, on a host whose paths are regexes',
    says: "comes before the host's regex paths, which hide it in ingress-nginx",
    shownBy: isHiddenByRegexes,
  },
  {
    documentedAs: '`set_real_ip_from`, and a test of `$remote_addr`',
    says: "does not see the client that set_real_ip_from names, since the host's Ingresses do not all name it alike",
    shownBy: testsDisputedAddress,
  },
  {
    documentedAs: '`large_client_header_buffers`',
    says: 'raises the limit for all hosts, where in ingress-nginx it holds for its own',
    shownBy: ({ name }, snippet) => name === 'large_client_header_buffers' && snippet.written.ingress !== undefined,
  },
  {
    documentedAs: '`ssl-ciphers`',
    says: 'names ciphers that Envoy lacks, which are left out',
    shownBy: ({ name, args }, { written }) => name === 'ssl_ciphers' && losesServerCiphers(args.join(' '), written),
  },
];

/** A sentence for each kind of difference that the snippet shows. Its text must be known to parse. */
export function snippetDifferences(name: string, text: string, written: WrittenOptions): string[] {
  const [all, snippet] = [[...everyDirective(directives(text))], { name, written }];
  return SNIPPET_DIFFERENCES.flatMap(({ says, shownBy }) => {
    const found = all.find((directive) => shownBy(directive, snippet));
    return found ? [`"${found.name}" at line ${found.line} ${says}.`] : [];
  });
}
