// Odd text of every kind that a manifest can hold.
import fc from 'fast-check';

const words = (text: string): string[] => text.trim().split(/\s+/);

const FORMATS = words(
  `% %% %20 %zz %REQ(:path)% %ENVIRONMENT(PATH)% %CEL(1)% %s )% ]] ]=] \${ {{ }} " ' \` \\ \\1 \\x`,
);
const CHARACTERS = [
  '\t',
  '\n',
  '\r',
  '\0',
  '\x1b',
  '\x7f',
  '\x85',
  ' ',
  'é',
  'İ',
  '漢',
  '😀',
  '\u2028',
  '\ud800',
  '\ufeff',
];
const PUNCTUATION = [...'/.,;:=?#&*+-_@|~<>()[]{}^$!'];

const VARIABLES = words(`$host $http_host $best_http_host $uri $request_uri $escaped_request_uri $args $is_args $scheme
  $request $request_method $remote_addr $remote_port $remote_user $realip_remote_addr $server_port $pass_port $req_id
  $http_x_odd $http_cookie $http_x_forwarded_for $http_x_forwarded_proto $http__ $cookie_odd $arg_odd $content_length
  $ssl_client_s_dn $ssl_client_verify $ssl_client_escaped_cert $ssl_protocol $ssl_server_name $msec $time_iso8601 $hostname
  $connection $namespace $location_path $proxy_add_x_forwarded_for $1 $2 $9`);
const LATE_VARIABLES = words(`$status $request_time $upstream_addr $upstream_response_time $upstream_http_x_odd $own
  $sent_http_location $proxy_upstream_name $proxy_alternative_upstream_name $opentelemetry_span_id $bytes_sent $unknown`);

const NUMBERS =
  words(`0 1 2 9 12 -1 +7 007 99 100 101 199 200 204 301 304 308 399 401 403 404 418 444 499 503 599 600 999
  1000 8192 65535 65536 2147483647 2147483648 4294967295 4294967296 999999999999999 99999999999999999999 0.5 0.0000001 1e9`);

/** At least one that each kind of option accepts. */
const USUAL = [
  ...words(`true false on off any all cookie balanced persistent sticky legacy basic auth-map auth-file optional
    optional_no_ca HTTP HTTPS GRPC GRPCS AUTO_HTTP ewma round_robin GET POST HEAD None Lax Strict default error timeout
    http_503 non_idempotent 1.0 1.1 TLSv1 TLSv1.2 TLSv1.3 ECDHE-RSA-AES128-GCM-SHA256 HIGH:!aNULL ALL DES-CBC3-SHA
    AlwaysOn TraceIdRatioBased Critical app users default/staff default/odd odd X-Odd Host Cookie Set-Cookie Location
    Content-Type Content-Length X-Forwarded-For X-Request-Id Strict-Transport-Security x-portico-scope :path / /odd /$1
    /odd?a=$2 http://odd.test https://*.odd.test odd.test *.odd.test odd.* ~^odd\\d+\\.test$ * text/html CN=ada
    0.0.0.0/0 ::/0 127.0.0.1 127.0.0.1/8 ::ffff:127.0.0.1/120 fe80::1%1 0x7f.1`),
  '4 8k',
  '200 5m, 401 1s',
  'any 0s',
];

export const REGEX_FORMS =
  words(`a /b . .* .+? (.*) (/|$) (a|b) (?:c) (?i) (?-i:d) (?s). (?m)^ (?U)a* (?x) (?<n>e) (?P<n>e) (?'n'e) (?!f) (?=g)
        (?<!h)$ (?>i) j++ k{2} k{,2} k{1000} .{300} \\pL{200} \\PL{30} [^/]{1,255} (\\pL{20}){20} \\d \\W \\b \\B \\A \\z \\Z \\h \\R
        \\X \\C \\K \\1 \\Q.\\E \\Q \\x00 \\xff \\x{100} \\x{110000} \\e \\0 \\pL \\p{Greek} \\p{Kawi} \\p{Any} \\p{Lc} \\p{Alphabetic} [[:alpha:]]
        [^\\s\\S] [é-漢] [\\xff-漢] \\777 [\\w-.] []a] é 😀 % \\? [?] [^?] # ^ $ | () ( ) [ { \\`);

export const oddRegex = fc
  .array(fc.constantFrom(...REGEX_FORMS), { minLength: 1, maxLength: 5 })
  .map((parts) => parts.join(''));

const variable = fc.oneof({ arbitrary: fc.constantFrom(...VARIABLES), weight: 4 }, fc.constantFrom(...LATE_VARIABLES));
const piece = fc.oneof(fc.constantFrom(...FORMATS), fc.constantFrom(...CHARACTERS, ...PUNCTUATION), variable);
const short = fc.array(piece, { minLength: 1, maxLength: 4 }).map((parts) => parts.join(''));
const long = fc
  .tuple(fc.oneof(piece, fc.constant('a'), oddRegex), fc.constantFrom(63, 235, 256, 1000, 3990, 7990, 20_000))
  .map(([part, length]) => part.repeat(Math.max(1, Math.floor(length / part.length))));

export const oddText = fc.oneof({ arbitrary: short, weight: 4 }, long);

const usual = fc.constantFrom(...USUAL);
const number = fc.constantFrom(...NUMBERS);
const joined = (...parts: fc.Arbitrary<string>[]): fc.Arbitrary<string> =>
  fc.tuple(...parts).map((texts) => texts.join(''));
const list = fc
  .tuple(fc.array(fc.oneof(usual, number), { minLength: 1, maxLength: 3 }), fc.constantFrom(',', ' ', ', ', ':'))
  .chain(([items, glue]) => fc.constantFrom(1, 2, 300).map((times) => Array(times).fill(items).flat().join(glue)));

export const oddValue = fc.oneof(
  { arbitrary: usual, weight: 3 },
  { arbitrary: number, weight: 2 },
  joined(number, fc.constantFrom(...'kmgsdy')),
  oddText,
  joined(usual, oddText),
  joined(fc.constantFrom('~', '~*', 'CN=', ''), oddRegex),
  list,
  fc.constant(''),
);

export const oddPath = fc.oneof(
  fc.constant('/'),
  joined(fc.constant('/'), oddRegex),
  joined(fc.constantFrom('/', '/odd', '/odd/'), oddText),
  fc.constantFrom('/odd', '/odd/', '/odd(/|$)(.*)', '//', '/.', '/a?b', '/a#b', '/%2F', ''),
);

const quoted = (text: fc.Arbitrary<string>): fc.Arbitrary<string> =>
  text.map((value) => `"${value.replace(/["\\]/g, '\\$&')}"`);
const argument = quoted(fc.oneof(oddText, joined(usual, variable), usual, fc.constant('')));
const header = fc.constantFrom(...USUAL.filter((word) => /^[A-Z:x][\w-]*[a-z]$/.test(word)), "a%b'c");
const line = (...parts: (string | fc.Arbitrary<string>)[]): fc.Arbitrary<string> =>
  joined(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)));

const directive = fc.oneof(
  line(fc.constantFrom('proxy_set_header ', 'add_header ', 'auth_request_set $'), header, ' ', argument, ';'),
  line('add_header ', header, ' ', argument, ' always;'),
  line(fc.constantFrom('more_set_headers ', 'more_set_input_headers '), quoted(line(header, ': ', oddText)), ';'),
  line(fc.constantFrom('more_clear_headers ', 'more_clear_input_headers ', 'proxy_hide_header '), header, ';'),
  line('return ', number, fc.oneof(fc.constant(''), line(' ', argument)), ';'),
  line(
    'rewrite ',
    quoted(oddRegex),
    ' ',
    quoted(line('/', oddText)),
    fc.constantFrom('', ' break', ' last', ' redirect'),
    ';',
  ),
  line('set $own ', argument, ';'),
  line(fc.constantFrom('allow ', 'deny ', 'expires ', 'client_max_body_size ', 'default_type '), quoted(oddValue), ';'),
);
const directives = fc.array(directive, { minLength: 1, maxLength: 2 }).map((lines) => lines.join('\n'));
const test = fc.oneof(
  variable,
  line(variable, fc.constantFrom(' = ', ' != '), argument),
  line(variable, fc.constantFrom(' ~ ', ' ~* ', ' !~ '), quoted(oddRegex)),
);
const block = fc.oneof(
  { arbitrary: directives, weight: 2 },
  { arbitrary: line('if (', test, ') { ', directives, ' }'), weight: 2 },
  line('location ', fc.constantFrom('', '= ', '~ ', '~* ', '^~ '), quoted(oddPath), ' { ', directives, ' }'),
);

export const oddSnippet = fc.array(block, { minLength: 1, maxLength: 2 }).map((blocks) => blocks.join('\n'));
