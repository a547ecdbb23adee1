import assert from 'node:assert/strict';
import { it } from 'node:test';
import { auth, PAGES, type Site, setting, TOKEN, urlOf } from './site.ts';

export function textCases(site: Site): void {
  const TEXTS = ['100%', '%REQ(:path)% %%', `"a" 'b' \\1 $1 \\`, ']] ]=] error() --', '(.*)+[', '{{a}} %{%}{b}', 'é ☃'];
  for (const written of TEXTS) {
    const text = written.replace('%{%}', '%');
    const bytes = Buffer.from(text).toString('latin1');
    const edits = [setting('x-text', written)];
    const ask = site.route(
      site.rule({ respond: { status: 200, body: written } }, {}, '/plain'),
      site.rule({ respond: { status: 302, location: written, body: `%{method}${written}` } }, {}, '/filled'),
      site.rule({
        requestHeaders: edits,
        responseHeaders: [...edits, setting('x-held', written, { onlyOnSuccess: true })],
        externalAuth: { url: urlOf(auth), requestHeaders: edits, signInURL: written },
        strictTransportSecurity: written,
        responseRewrites: { location: { from: written, to: `to ${written}` } },
        errorPages: { statuses: [404], backendRef: PAGES, requestHeaders: [setting('x-page', written)] },
        conditions: [{ value: '%{header.x-test}', equals: text }],
        loadBalancing: { hashKey: written },
        observability: { spanName: written },
      }),
    );
    it(`stays text: ${written}`, async () => {
      assert.equal((await ask({ path: '/plain' })).body, text);
      const filled = await ask({ path: '/filled' });
      assert.deepEqual([filled.body, filled.headers.location], [`GET${text}`, bytes]);
      assert.equal((await ask({ headers: { 'x-test': bytes } })).headers.location, bytes);
      const headers = { ...TOKEN.headers, 'x-test': bytes };
      const sent = await ask({ secure: true, headers });
      const copies = [sent.seen.headers, auth.echo.last.headers, sent.headers].map((all) => all['x-text']);
      assert.deepEqual(
        [...copies, sent.headers['x-held'], sent.headers['strict-transport-security']],
        Array(5).fill(bytes),
      );
    });
  }
}
