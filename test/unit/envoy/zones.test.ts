import assert from 'node:assert/strict';
import { it } from 'node:test';
import { pino } from 'pino';
import { summariseShares } from '../../../src/answers/explain/summaries.ts';
import { fittingToZones } from '../../../src/controller/envoy-zones.ts';
import { renderResources } from '../../../src/envoy/resources.ts';
import { MAX_ZONES } from '../../../src/model/zones.ts';
import { encodeResource, placedIn, type Resource } from '../../../src/xds/resource.ts';
import { ask, fileOf } from '../../rig/answers.ts';
import { endpointSliceObject, ingressObject, serviceObject } from '../../rig/objects.ts';
import { World } from '../ingress/fixture.ts';

const APP = { namespace: 'default', name: 'app', portName: 'http', port: 80, targetPort: 8080 };
const hinted = (zone: string, ...names: string[]) => ({ zone, hints: { forZones: names.map((name) => ({ name })) } });

function app(pods: object[], trafficDistribution?: string) {
  const service = serviceObject(APP);
  const endpoints = pods.map((fields, at) => ({ addresses: [`10.0.0.${at + 1}`], ...fields }));
  return [
    { ...service, spec: { ...service.spec, trafficDistribution } },
    { ...endpointSliceObject(APP, []), endpoints },
  ];
}

function zonesOf(objects: ReturnType<typeof app>, obeysHints = false): string {
  const { model } = new World({ obeysHints }).ingress().apply(...objects);
  return model.endpoints
    .get('default/app:80')
    .map(({ zones }) => zones?.join('+') ?? '*')
    .join(' ');
}

it("a slice's hints count if every ready endpoint has one, and else a trafficDistribution goes by zones", () => {
  const whole = [hinted('a', 'a', 'c'), hinted('a', 'b'), { conditions: { ready: false } }];
  const partial = [hinted('a', 'b'), { zone: 'b' }, {}];
  assert.equal(zonesOf(app(whole)), '* *');
  assert.equal(zonesOf(app(whole), true), 'a+c b');
  assert.equal(zonesOf(app(partial), true), '* * *');
  for (const distribution of ['PreferClose', 'PreferSameZone', 'PreferSameNode']) {
    assert.equal(zonesOf(app(whole, distribution)), 'a+c b');
    assert.equal(zonesOf(app(partial, distribution)), 'a b *');
  }
});

function rendered() {
  const world = new World().ingress();
  const encoded: Resource[] = [];
  const resources = renderResources(world.graph, world.translation.model, { sidecarPort: 9902 }, (kind, draft) => {
    const resource = encodeResource(kind, draft);
    encoded.push(resource, ...(resource.byZone ?? []).map((own) => own.resource));
    return resource;
  });
  /** Returns how many resources the change has encoded, and the endpoints. */
  function change(...objects: ReturnType<typeof app>) {
    encoded.length = 0;
    world.apply(...objects).graph.settle();
    return {
      count: encoded.length,
      resource: [...placedIn(resources)].find(({ kind }) => kind === 'endpoints').resource,
    };
  }
  return { world, change };
}

it('a change is encoded once for each zone and once for the rest, whatever zones the Envoys claim', () => {
  const { world, change } = rendered();
  change(...app([{ zone: 'a' }], 'PreferClose'));
  const { count, resource } = change(...app([{ zone: 'a' }, { zone: 'b' }, { zone: 'b' }], 'PreferClose'));
  assert.equal(count, 3);
  const fitFor = fittingToZones(undefined, pino({ level: 'silent' }));
  const claimed = Array.from({ length: 3000 }, (_, at) => ['a', 'b', `made-up-${at}`][at % 3]);
  const sent = new Set(claimed.map((zone) => fitFor({ zone })('endpoints', 'default/app:80', resource)));
  assert.equal(sent.size, 3);
  const [{ notes }] = summariseShares(world.model, world.forward().shares);
  assert.deepEqual(notes, ["an Envoy prefers its zone's pods: 1 in a, 2 in b"]);
});

it('a Service that asks for no zones, or has too many, is encoded once', () => {
  const { change } = rendered();
  change(...app([{ zone: 'a' }]));
  assert.equal(change(...app([hinted('a', 'a'), hinted('b', 'b')])).count, 1);
  const many = Array.from({ length: MAX_ZONES + 1 }, (_, at) => ({ zone: `zone-${at}` }));
  assert.equal(change(...app(many, 'PreferClose')).resource.byZone, undefined);
});

it('an Envoy without a zone is told of once, and only where a zone would matter', () => {
  const { change } = rendered();
  const lines: string[] = [];
  const fit = fittingToZones(undefined, pino({}, { write: (line) => lines.push(line) }))({});
  const pods = [{ zone: 'a' }, { zone: 'b' }];
  fit('endpoints', 'app', change(...app(pods)).resource);
  assert.deepEqual(lines, []);
  const { resource } = change(...app(pods, 'PreferClose'));
  for (const name of ['app', 'other']) assert.equal(fit('endpoints', name, resource), resource);
  assert.equal(lines.length, 1);
  assert.match(lines[0], /zone is unknown.*--zone/);
});

it('diff and render show zones', () => {
  const ingress = ingressObject({ name: 'web', host: 'a.test', service: 'app' });
  const pods = [{ zone: 'a' }, { zone: 'b' }];
  const [before, after] = [undefined, 'PreferClose'].map((distribution) =>
    fileOf([ingress, ...app(pods, distribution)]),
  );
  assert.match(ask(['diff', before, after]).stdout, /zone preference: adds own.*10\.0\.0\.1:8080 \(for a\)/s);
  assert.match(ask(['render', after]).stdout, /^# endpoints: "default\/app:80" in the zone "b"$/m);
});
