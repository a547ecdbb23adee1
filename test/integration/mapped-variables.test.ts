// The variables of http-snippet's maps, in annotations, keys and the access log.
import assert from 'node:assert/strict';
import { after, it } from 'node:test';
import type { Request } from '../rig/client.ts';
import { FilePortico } from '../rig/files.ts';
import { LOOPBACK, startEcho } from '../rig/loopback.ts';
import { ingressObject } from '../rig/objects.ts';
import { until } from '../rig/wait.ts';
import { CONFIG_FLAG, settings } from './guards/objects.ts';

const numbered = (count: number, entry: (at: number) => string): string =>
  Array.from({ length: count }, (_, at) => entry(at)).join(' ');

const HTTP_SNIPPET = String.raw`
  map $http_x_team $team { default none; red warm; ~^(bl)ue$ cold; }
  geo $office { default out; 127.0.1.0/24 in; }
  map $status $outcome { ~^[23] fine; default "bad $status"; }
  map $remote_addr $network { ~^(?<start>\d+\.\d+\.\d+)\. $start.0; }
  map $http_x_trace $trace { "" $request_method:$ingress_name; default $http_x_trace; }
  map "$arg_a/$cookie_b" $pair { 1/2 both; / neither; }
  map $uri $area { ~^/docs/(.*)$ $1; }
  map $http_referer $from { hostnames; *.shop.test shop; }
  map $http_x_bot $is_bot { default 0; ${numbered(20, (at) => `~*spider-kind-${at}$ 1;`)} }
  map $http_x_rank $rank { ${numbered(31, (at) => `r${at} ${at};`)} }`;

const LOG_FORMAT = '$arg_id|$team|$outcome|$network|$trace|$pair|$area|$from|$is_bot|$rank|$https|$http_a_b';

const web = await startEcho('web');
const site = (name: string, annotations: Record<string, string>, more = {}) =>
  ingressObject({ name, host: `${name}.test`, service: 'web', annotations, ...more });
const configMap = (name: string, data: Record<string, string>) => ({
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: { name },
  data,
});

const portico = await FilePortico.start(
  {
    'objects.yaml': [
      ...web.objects,
      settings({
        'http-snippet': HTTP_SNIPPET,
        'log-format-upstream': LOG_FORMAT,
        'proxy-set-headers': 'default/sent',
        'add-headers': 'default/added',
        'enable-underscores-in-headers': 'true',
      }),
      configMap('sent', { 'X-Office': '$office' }),
      configMap('added', { 'X-Colour': '$team' }),
      site('plain', { 'enable-cors': 'true' }),
      site('moved', { 'permanent-redirect': 'https://$team.test/' }),
      site('vhost', { 'upstream-vhost': '$team.inner', 'upstream-hash-by': '$team' }),
      site(
        'rewritten',
        { 'rewrite-target': '/$team/$1' },
        { paths: [{ path: '/old/(.*)$', type: 'ImplementationSpecific' }] },
      ),
      site('auth', { 'auth-url': `http://${LOOPBACK}:${web.port}/`, 'auth-signin': 'https://login.test/$team' }),
    ],
  },
  [CONFIG_FLAG],
);
after(async () => {
  await portico.stop();
  await web.close();
});
await until(60_000, async () => assert.equal((await portico.send({ url: 'http://plain.test/' })).status, 200));

const asTeam = (url: string, team: string, more = {}) => portico.send({ url, headers: { 'x-team': team, ...more } });

it('annotations take them', async () => {
  assert.equal((await asTeam('http://moved.test/', 'red')).headers.location, 'https://warm.test/');
  assert.equal((await asTeam('http://moved.test/', 'grey')).headers.location, 'https://none.test/');
  assert.equal((await asTeam('http://vhost.test/', 'blue')).seen.headers.host, 'cold.inner');
  const refused = await asTeam('http://auth.test/', 'red', { 'x-echo-status': '401' });
  assert.match(String(refused.headers.location), /^https:\/\/login\.test\/warm\?rd=/);
});

it("a map's regex leaves the groups of the path alone", async () => {
  assert.equal((await asTeam('http://rewritten.test/old/a', 'blue')).seen.path, '/cold/a');
  assert.equal((await asTeam('http://rewritten.test/old/a%0A', 'red')).seen.path, '/warm/a');
});

it("the ConfigMap's headers take them, also in the proxy's own answers", async () => {
  const answer = await portico.send({ url: 'http://plain.test/', from: '127.0.1.1' });
  assert.deepEqual([answer.seen.headers['x-office'], answer.headers['x-colour']], ['in', 'none']);
  const preflight = await portico.send({ url: 'http://plain.test/', method: 'OPTIONS', headers: { 'x-team': 'red' } });
  assert.deepEqual([preflight.status, preflight.headers['x-colour']], [204, 'warm']);
});

async function logged(id: string, request: Request): Promise<string | undefined> {
  await portico.send(request);
  let line: string | undefined;
  await until(60_000, () => {
    line = portico.program
      .stdout()
      .split('\n')
      .find((one) => one.startsWith(`${id}|`));
    assert.ok(line);
  });
  return line;
}

it('the log takes them', async () => {
  const headers = {
    'x-team': 'Red',
    'x-echo-status': '404',
    'x-trace': 'a"b',
    cookie: 'b=2',
    referer: 'www.shop.test.',
    'x-bot': 'A Spider-Kind-19',
    x_rank: 'r30',
    a_b: 'c',
  };
  const lines = await Promise.all([
    logged('bare', { url: 'http://plain.test/?id=bare' }),
    logged('full', { url: 'https://plain.test/docs/intro?id=full&a=1', headers }),
  ]);
  assert.deepEqual(lines, [
    'bare|none|fine|127.0.0.0|GET:plain|neither|||0|||-',
    'full|warm|bad 404|127.0.0.0|a\\x22b|both|intro|shop|1|30|on|c',
  ]);
});
