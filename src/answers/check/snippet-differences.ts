import { mightGuard } from '../../ingress/snippets/kinds.ts';
import { type Directive, directives, everyDirective } from '../../ingress/snippets/syntax.ts';
import type { Written } from './written.ts';

// Where a snippet that is translated whole still behaves differently.

interface Snippet {
  /** The option's name. */
  name: string;
  /** All of its directives, at any depth. */
  all: Directive[];
  written: Written;
}

interface SnippetDifference {
  /** The case as the table of docs/differences.md names it. */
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

const isIfWithHeaders = ({ name, block = [] }: Directive): boolean =>
  name === 'if' && block.some((inner) => /header/.test(inner.name));
const endsRequest = ({ block = [] }: Directive): boolean => block.some(({ name }) => name === 'return');

/** Tests of one variable for different texts cannot both hold. */
function exclude(left: Directive, right: Directive): boolean {
  const wordsOf = ({ args }: Directive): string[] => args.join(' ').match(/[^\s()]+/g) ?? [];
  const [variable, operator, text] = wordsOf(left);
  const [otherVariable, otherOperator, otherText] = wordsOf(right);
  return operator === '=' && otherOperator === '=' && variable === otherVariable && text !== otherText;
}

function addsToEarlierIf(directive: Directive, { all }: Snippet): boolean {
  if (directive.name !== 'if') return false;
  const earlier = all.slice(0, all.indexOf(directive)).filter(isIfWithHeaders);
  return earlier.some((other) => !endsRequest(other) && !exclude(other, directive));
}

const isAddressRule = ({ name }: Directive): boolean => name === 'allow' || name === 'deny';

function followsGlobalRules(directive: Directive, { name, written }: Snippet): boolean {
  if (name !== 'server-snippet' || !isAddressRule(directive)) return false;
  return directives(written.text('http-snippet')).some(isAddressRule);
}

function isHiddenByRegexes({ name, args, block = [] }: Directive, { written }: Snippet): boolean {
  if (name !== 'location' || !args[0]?.startsWith('/') || !mightGuard(block)) return false;
  return written.neighbours.some((other) => other.isOn('use-regex') || other.has('rewrite-target'));
}

export const SNIPPET_DIFFERENCES: readonly SnippetDifference[] = [
  {
    documentedAs: '`proxy_set_header` for a header that the proxy sets',
    says: "replaces the proxy's own header, where ingress-nginx sends both values",
    shownBy: repeatsHeader,
  },
  {
    documentedAs: 'A test of `$request_uri`',
    says: 'tests the normalised path, where ingress-nginx tests it as it was sent',
    shownBy: ({ name, args }) => name === 'if' && /^\(?\s*\$request_uri\b/.test(args.join(' ')),
  },
  {
    documentedAs: '`$1` or `$uri` in a query',
    says: 'always escapes &, + and ; when it puts the path into a query',
    shownBy: putsPathInQuery,
  },
  {
    documentedAs: 'Several `if` blocks hold',
    says: 'keeps the headers of an earlier "if" that also holds, where ingress-nginx drops them',
    shownBy: addsToEarlierIf,
  },
  {
    documentedAs: '`allow` and `deny` in both `http-snippet` and `server-snippet`',
    says: 'comes after the address rules of http-snippet, where in ingress-nginx it replaces them',
    shownBy: followsGlobalRules,
  },
  {
    documentedAs: 'A `location` in a `server-snippet`, on a host whose paths are regexes',
    says: "comes before the host's regex paths, which hide it in ingress-nginx",
    shownBy: isHiddenByRegexes,
  },
];

/** A sentence for each kind of difference that the snippet shows. Its text must be known to parse. */
export function snippetDifferences(name: string, text: string, written: Written): string[] {
  const snippet = { name, all: [...everyDirective(directives(text))], written };
  return SNIPPET_DIFFERENCES.flatMap(({ says, shownBy }) => {
    const found = snippet.all.find((directive) => shownBy(directive, snippet));
    return found ? [`"${found.name}" at line ${found.line} ${says}.`] : [];
  });
}
