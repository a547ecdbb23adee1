// A token is planted wherever one could be written, and must show in no problem and no report.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { changesBetween } from '../../../src/answers/diff/changes.ts';
import { explain } from '../../../src/answers/explain/explain.ts';
import { parseQuestion } from '../../../src/answers/explain/question.ts';
import { ANNOTATIONS, SETTINGS } from '../../../src/ingress/catalog.ts';
import { quoteValue } from '../../../src/objects/schemas/validate.ts';
import { withoutTokensIn } from '../../../src/support/tokens.ts';
import { annotated, type World } from '../ingress/fixture.ts';
import { rowsOf } from '../web/fixture.ts';

/** Too short to be known for a token by its look alone. */
const TOKEN = 'S3cr3tT0ken';
const URLS = [`https://ada:${TOKEN}@login.test/`, `https://login.test/?key=${TOKEN}`, `/start?a=$host&key=${TOKEN}`];
const SNIPPETS = [
  `proxy_set_header X-Tenant ${TOKEN};`,
  `proxy_set_header X-Tenant ab$${TOKEN};`,
  `more_set_headers "X-Tenant: ${TOKEN}";`,
  `${TOKEN} on;`,
  `set ${TOKEN} a;`,
  `allow ${TOKEN};`,
  `return 200 ${TOKEN};`,
  `return 302 ${URLS[1]};`,
  `rewrite ^ /next?key=${TOKEN} break;`,
  `if ($http_x ${TOKEN} a) { return 403; }`,
  `if ($http_user_agent != ${TOKEN}) { return 403; }`,
  `if ($arg_key ~ "(${TOKEN}") { return 403; }`,
  `if ($arg_key ~ "[z-a${TOKEN}]") { return 403; }`,
];
const VALUES = [`Bearer ${TOKEN}`, `10.0.0.1, ${TOKEN}/`, `(${TOKEN}`, `~(${TOKEN}`, `a$${TOKEN}`, ...URLS];

const plain = annotated({});

async function assertUnquoted(world: World, place: string): Promise<void> {
  const { model } = world;
  const routing = { ...world.translation, ingresses: world.objects.ingresses };
  const reports = {
    problems: world.problems(),
    explain: explain(routing, parseQuestion({ url: 'http://a.test/' })),
    diff: [changesBetween(plain.model, model), changesBetween(model, plain.model)],
    page: await rowsOf(world, 'routes'),
  };
  for (const [name, report] of Object.entries(reports)) {
    assert.doesNotMatch(JSON.stringify(report), new RegExp(TOKEN, 'i'), `${name} quotes ${place}`);
  }
}

const valuesFor = (name: string): string[] => (name.endsWith('snippet') ? SNIPPETS : VALUES);

/** Their valid values are shown to every client anyway, or are what a report is about. */
const PUBLIC =
  /^(server-alias|auth-realm|auth-response-headers|canary-by-(header|cookie)|session-cookie-name|proxy-cookie-(domain|path)|upstream-vhost|x-forwarded-prefix|cors-(allow|expose)-headers)$/;

it('no annotation is quoted', async () => {
  const world = annotated({});
  const companions = {
    'auth-url': 'http://auth.test/',
    'auth-type': 'basic',
    'auth-secret': 'users',
    'enable-cors': true,
  };
  world.secret('default/users', { auth: 'ada:{PLAIN}a' });
  for (const name of [...ANNOTATIONS.keys()].filter((one) => !PUBLIC.test(one))) {
    for (const value of valuesFor(name)) {
      const annotations = { ...(name.startsWith('auth-') && companions), [name]: value };
      await assertUnquoted(world.ingress({ annotations }), `${name}: ${value}`);
    }
  }
});

it('no value of the ConfigMap is quoted in a problem', () => {
  const world = annotated({});
  for (const name of SETTINGS.keys()) {
    for (const value of valuesFor(name)) {
      assert.doesNotMatch(JSON.stringify(world.settings({ [name]: value }).problems()), new RegExp(TOKEN, 'i'), name);
    }
  }
});

it("nor is a canary's header value, or a ConfigMap of headers", async () => {
  const annotations = { canary: true, 'canary-by-header': 'x-key', 'canary-by-header-value': TOKEN };
  const world = annotated({}).service('next').ingress({ name: 'canary', service: 'next', annotations });
  world.settings({ 'proxy-set-headers': 'default/headers' });
  await assertUnquoted(world.configMap('default/headers', { 'x-a': TOKEN, 'x-b': `a\n${TOKEN}` }), 'them');
});

it('a URL keeps all but its login, the values in its query and long tokens', () => {
  const variable = { fact: 'host' };
  assert.deepEqual(withoutTokensIn(['https://ada:pw@a.test/in?key=k&rd=https://', variable, 'rest&bare']), [
    'https://…@a.test/in?key=…&rd=https://',
    variable,
    '…&…',
  ]);
  assert.equal(quoteValue('ada:pw@db:5432'), '"…@db:5432"');
  assert.equal(quoteValue('hooks/0123456789abcdef01234567/x'), '"hooks/…/x"');
});
