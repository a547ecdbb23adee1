import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import fc from 'fast-check';
import { foldEdits } from '../../../src/envoy/api/headers.ts';
import { celBytes, celString } from '../../../src/envoy/formats/cel.ts';
import { Formats, UNTOUCHED } from '../../../src/envoy/formats/formats.ts';
import { type HeaderEdit, removeHeader, setHeader } from '../../../src/model/headers.ts';

const anyText = fc.string({
  unit: fc.oneof(fc.constantFrom(..."%()'\\\n"), fc.string({ unit: 'binary', maxLength: 1 })),
});

describe("a user's text stays text", () => {
  it('in a CEL string', () => {
    const property = fc.property(anyText, (text) => {
      const [, inner = ''] = /^'([^'%()\n]*)'$/.exec(celString(text)) ?? assert.fail(celString(text));
      const decoded = inner.replace(/\\x(.{2})|\\U(.{8})/g, (_, short, long) =>
        String.fromCodePoint(Number.parseInt(short ?? long, 16)),
      );
      assert.equal(decoded, text);
    });
    fc.assert(property, { seed: 1 });
  });

  it('in CEL bytes', () => {
    assert.equal(celBytes("'é"), "b'\\x27\\xc3\\xa9'");
  });

  it('in a format, also beside a variable', () => {
    const format = new Formats(undefined).format(['%REQ(cookie)', { fact: 'method' }, '%'], UNTOUCHED);
    assert.equal(format, '%%REQ(cookie)%REQ(:method)%%%');
  });
});

describe('a variable is left to Lua', () => {
  const agent = { fact: 'header', name: 'user-agent' } as const;

  it('not while its header is as the client sent it', () => {
    const formats = new Formats('shop.test');
    assert.equal(formats.format([{ fact: 'host' }, agent], UNTOUCHED), 'shop.test%REQ(user-agent)%');
    assert.deepEqual(formats.takeExposed(), []);
  });

  it('once, if its header has changed, and once more if it must be escaped for a request line', () => {
    const formats = new Formats(undefined);
    const changed = formats.format([agent, agent], { hasChanged: () => true });
    assert.equal(changed, '%DYNAMIC_METADATA(portico:v1)%'.repeat(2));
    assert.equal(formats.format([agent], { ...UNTOUCHED, inUri: true }), '%DYNAMIC_METADATA(portico:v2)%');
  });
});

describe('edits of one header', () => {
  const append = (value: string): HeaderEdit => ({ action: 'append', name: 'x-user', value: [value] });

  it("remove the client's copy if the new value may be empty", () => {
    assert.deepEqual(foldEdits([setHeader('x-user', { fact: 'authHeader', name: 'x-user' })]).removed, ['x-user']);
    assert.deepEqual(foldEdits([setHeader('x-user', '')]), { removed: ['x-user'], added: [] });
  });

  it('undo those before them, unless they append', () => {
    assert.deepEqual(foldEdits([append('a'), removeHeader('x-user')]), { removed: ['x-user'], added: [] });
    const { removed, added } = foldEdits([append('a'), setHeader('x-user', 'b'), append('c')]);
    assert.deepEqual([removed, added.flatMap(({ value }) => value)], [['x-user'], ['b', 'c']]);
  });
});
