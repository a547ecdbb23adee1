import { ask, at, CERTIFICATE, type ShortCases, serving } from '../short.ts';

const URL = 'https://$HOST:8443/vars/a%20b/../c?q=1%2B2&r=3';
const REQUEST = { login: 'ada:secret', headers: { cookie: 'a=1; id=7', 'x-tag': '100%' } };

const OF_THE_REQUEST = {
  request: 'GET /vars/a%20b/../c?q=1%2B2&r=3 HTTP/1.1',
  scheme: 'https',
  escaped_request_uri: '%2Fvars%2Fa%2520b%2F..%2Fc%3Fq%3D1%252B2%26r%3D3',
  uri: '/vars/c',
  args: 'q=1%2B2&r=3',
  is_args: '?',
  arg_q: '1%2B2',
  http_x_tag: '100%',
  http_host: '$HOST:8443',
  best_http_host: '$HOST:8443',
  host: '$HOST',
  cookie_id: '7',
  remote_user: 'ada',
  req_id: '~^[\\da-f-]{32,36}$',
  proxy_add_x_forwarded_for: '10.200.0.1',
  remote_addr: '10.200.0.1',
  realip_remote_addr: '10.200.0.1',
  remote_port: '~^\\d+$',
  server_addr: '10.200.255.254',
  server_port: '18443',
  pass_port: '443',
  connection: '~^\\d+$',
  ssl_server_name: '$HOST',
  ssl_protocol: 'TLSv1.3',
  ssl_cipher: '~^TLS_',
  service_name: 'app',
  location_path: '/vars',
  msec: '~^\\d{10}\\.\\d{3}$',
  time_iso8601: '~^\\d{4}-\\d\\d-\\d\\dT',
  time_local: '~^\\d\\d/\\w{3}/\\d{4}:',
  hostname: '~.',
};

const OF_THE_RESPONSE = {
  status: '200',
  upstream_status: '200',
  upstream_addr: '~^10\\.244\\.[\\d.]+:8080$',
  upstream_http_content_type: 'application/json',
  proxy_upstream_name: '$NS-app-80',
};

const headerFor = (variable: string) => `v-${variable.replaceAll('_', '-')}`;
const asHeaders = (values: object) =>
  Object.fromEntries(Object.entries(values).map(([name, value]) => [headerFor(name), value]));
const setting = (directive: string, values: object) =>
  Object.keys(values)
    .map((name) => `${directive} ${headerFor(name)} $${name};`)
    .join('\n');

const ALL = { ...OF_THE_REQUEST, ...OF_THE_RESPONSE };

export const variables: ShortCases = {
  variables: serving(
    [
      at(
        '/vars',
        { 'configuration-snippet': `${setting('proxy_set_header', OF_THE_REQUEST)}\n${setting('add_header', ALL)}` },
        { tls: 'cert' },
      ),
    ],
    [ask(URL, { saw: asHeaders(OF_THE_REQUEST) }, REQUEST), ask(URL, { headers: asHeaders(ALL) }, REQUEST)],
    CERTIFICATE,
  ),
};
