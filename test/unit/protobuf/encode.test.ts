import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import protojson from 'protobufjs/ext/protojson.js';
import { constant, encode, joinedMaps } from '../../../src/protobuf/encode.ts';
import { schema, TYPE_URL_PREFIX } from '../../../src/protobuf/schema.ts';
import { canonical } from '../../integration/every-field/fields.ts';
import { allDrafts, type Typed } from '../../integration/every-field/variants.ts';

const CLUSTER = 'envoy.config.cluster.v3.Cluster';
const ROUTE = 'envoy.config.route.v3.Route';
const RETRIES = 'envoy.config.route.v3.RetryPolicy';
const ADDRESS = 'envoy.config.core.v3.SocketAddress';
const METADATA = 'envoy.config.core.v3.Metadata';
const EXTENSION = 'envoy.config.core.v3.TypedExtensionConfig';

/** Bytes may differ in the order of fields and the packing of lists, so their meanings are compared. */
function assertAgrees(draft: Typed): void {
  const type = schema.lookupType(draft.type);
  assert.deepEqual(protojson.toJson(type, type.decode(encode(draft.type, draft.message))), canonical(draft));
}

describe("encode agrees with protobufjs's JSON conversion", () => {
  it('on drafts that use every field', async () => {
    const drafts = await allDrafts();
    assert.ok(drafts.length > 100, `there are only ${drafts.length} drafts`);
    for (const draft of drafts) assertAgrees(draft);
  });

  it('at the ends of ranges, and on zeros that must be sent', () => {
    assertAgrees({ type: ADDRESS, message: { port_value: 0, address: 'é😀\0' } });
    assertAgrees({ type: RETRIES, message: { num_retries: 0, retriable_status_codes: [0, 2 ** 32 - 1] } });
    assertAgrees({ type: ROUTE, message: { request_body_buffer_limit: Number.MAX_SAFE_INTEGER } });
    for (const connect_timeout of ['0s', '0.001s', '0.999s', '1s', '1.005s', '315576000000s']) {
      assertAgrees({ type: CLUSTER, message: { connect_timeout } });
    }
    const struct = { zero: 0, negative: -1.5, no: false, blank: '', list: [[], {}, ['a']], absent: undefined };
    assertAgrees({ type: METADATA, message: { filter_metadata: { struct, empty: {} } } });
  });
});

describe('encode, like that conversion, refuses', () => {
  const packed = (type: string, fields = {}) => ({ typed_config: { '@type': TYPE_URL_PREFIX + type, ...fields } });
  const faults: [fault: string, type: string, message: object, error: RegExp][] = [
    ['an unknown field', CLUSTER, { nmae: 'a' }, /Cluster has no field nmae/],
    ['a nested one', ROUTE, { match: { suffix: '/' } }, /RouteMatch has no field suffix/],
    ['one inside an Any', EXTENSION, packed(CLUSTER, { nmae: 'a' }), /Cluster has no field nmae/],
    ['an unknown type inside an Any', EXTENSION, packed('envoy.Nothing'), /envoy\.Nothing/],
    ['two members of a oneof', ROUTE, { match: { prefix: '/', path: '' } }, /RouteMatch\.path excludes/],
    ['a negative number', ADDRESS, { port_value: -1 }, /not a whole number/],
    ['a fraction', ADDRESS, { port_value: 1.5 }, /not a whole number/],
    ['more than 32 bits', ADDRESS, { port_value: 2 ** 32 }, /not a whole number/],
    ['more than 32 bits in a wrapper', RETRIES, { num_retries: 2 ** 32 }, /not a whole number/],
    ['more than 32 bits in a list', RETRIES, { retriable_status_codes: [2 ** 32] }, /not a whole number/],
    ['more than 64 bits', ROUTE, { request_body_buffer_limit: 2 ** 65 }, /not a whole number/],
    ['an unknown name in an enum', CLUSTER, { lb_policy: 'FASTEST' }, /not a whole number/],
    ['a duration that is no number', CLUSTER, { connect_timeout: 'NaNs' }, /not a whole number/],
    ['a number as text', CLUSTER, { name: 1 }, /not well-formed text/],
    ['half a surrogate pair', CLUSTER, { name: '\ud800' }, /not well-formed text/],
  ];
  for (const [fault, type, message, error] of faults) {
    it(fault, () => {
      assert.throws(() => encode(type, message), error);
      assert.throws(() => canonical({ type, message }));
    });
  }
});

it('a field of a type that the encoder lacks is named when it is set', () => {
  const types = ['bytes', 'sint32', 'float', 'string'];
  const fields = Object.fromEntries(types.map((type, at) => [`a_${type}`, { type, id: at + 1 }]));
  schema.define('test', { Scalars: { fields } }).resolveAll();
  assert.equal(encode('test.Scalars', { a_string: 'a' }).length, 3);
  for (const type of ['bytes', 'sint32', 'float']) {
    const error = new RegExp(`test.Scalars.a_${type} has the type ${type}, which the encoder lacks`);
    assert.throws(() => encode('test.Scalars', { [`a_${type}`]: 1 }), error);
  }
});

describe('the same meaning gives the same bytes', () => {
  it("whatever the order of a map's keys", () => {
    assert.deepEqual(
      encode(METADATA, { filter_metadata: { a: { x: 1, y: 2 }, b: {} } }),
      encode(METADATA, { filter_metadata: { b: {}, a: { y: 2, x: 1 } } }),
    );
  });

  it('for a constant, at its first use and later', () => {
    const expected = encode(ROUTE, { match: { prefix: '/' } });
    const match = constant({ prefix: '/' });
    assert.deepEqual([encode(ROUTE, { match }), encode(ROUTE, { match })], [expected, expected]);
  });
});

it('a map that is joined from parts has the entries of all, as bytes and as JSON', () => {
  const part = (...keys: string[]) => ({ map: Object.fromEntries(keys.map((key) => [key, { matcher: {} }])) });
  const shared = constant(part('b', 'a'));
  for (const own of ['c', 'd']) {
    const exact_match_map = joinedMaps([shared, part(), part(own)]);
    assert.deepEqual(Object.keys(exact_match_map.map), ['b', 'a', own]);
    assertAgrees({ type: 'xds.type.matcher.v3.Matcher', message: { matcher_tree: { exact_match_map } } });
  }
});
