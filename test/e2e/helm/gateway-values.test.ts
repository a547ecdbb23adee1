// What the chart renders for Gateway API. It needs no cluster.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';
import { lacking } from '../../rig/tools.ts';
import { find, podOf, Release } from './release.ts';

const release = new Release();
const templateIn = (objects) => JSON.parse(find(objects, 'ConfigMap', 'gateway-template').data['template.json']);

describe('the chart', { skip: lacking('helm') }, () => {
  it('has nothing of Gateway API unless it is enabled', async () => {
    assert.doesNotMatch(JSON.stringify(await release.render()), /gateway|deployments/i);
  });

  it("gives Gateways the main pod's hardening, and none of its ways to the host", async () => {
    const extra = [{ name: 'extra' }];
    const controller = {
      ...{ hostNetwork: true, hostPort: { enabled: true }, containerSecurityContext: { privileged: true } },
      ...{ extraContainers: extra, extraInitContainers: extra, extraVolumes: extra, extraVolumeMounts: extra },
      ...{ extraEnvs: extra, sysctls: { extra: 1 } },
    };
    const objects = await release.render({ gatewayAPI: { enabled: true }, controller, tcp: { 22: 'default/ssh:22' } });
    const { spec } = templateIn(objects).pod;
    assert.doesNotMatch(JSON.stringify(spec), /extra|hostNet|hostPort|"privileged"/i);
    assert.deepEqual(spec.securityContext.sysctls, [{ name: 'net.ipv4.ip_unprivileged_port_start', value: '0' }]);
    const usual = podOf(find(await release.render(), 'Deployment', 'envoy'));
    assert.deepEqual({ ...spec.containers[0], ports: usual.containers[0].ports }, usual.containers[0]);
    assert.equal(spec.containers[0].ports, undefined);
    assert.equal(find(objects, 'GatewayClass'), undefined, 'the CRD is not known to exist');
  });

  it("keeps a second release's Gateways apart, and lets their pods reach ADS and be scraped", async () => {
    const objects = await new Release('internal').render({
      gatewayAPI: { enabled: true, className: 'internal', createClass: true },
      controller: { networkPolicy: { enabled: true }, metrics: { enabled: true, serviceMonitor: { enabled: true } } },
    });
    const { controllerName } = find(objects, 'GatewayClass', 'internal').spec;
    assert.equal(controllerName, 'portico.dev/gateway-controller/internal');
    const { args } = podOf(find(objects, 'Deployment', 'control-plane')).containers[0];
    assert.ok(args.includes(`--gateway-controller-name=${controllerName}`));

    const { labels } = templateIn(objects).pod.metadata;
    const peer = find(objects, 'NetworkPolicy', 'control-plane').spec.ingress[0].from[1];
    assert.deepEqual(peer.namespaceSelector, {});
    for (const { matchLabels } of [peer.podSelector, find(objects, 'PodMonitor').spec.selector]) {
      assert.deepEqual({ ...labels, ...matchLabels }, labels);
    }
  });

  it("alerts on Envoys outside the release's namespace only if it serves Gateways", async () => {
    async function alertsForAnyNamespace(enabled: boolean): Promise<string[]> {
      const metrics = { enabled: true, prometheusRule: { enabled: true } };
      const objects = await release.render({ gatewayAPI: { enabled }, controller: { metrics } });
      const { rules } = find(objects, 'PrometheusRule').spec.groups[0];
      for (const { expr } of rules) assert.match(expr, /ingress_class="portico"/);
      return rules.filter(({ expr }) => !expr.includes('controller_namespace="portico"')).map(({ alert }) => alert);
    }
    assert.deepEqual(await alertsForAnyNamespace(false), []);
    assert.deepEqual(await alertsForAnyNamespace(true), ['PorticoEnvoyDisconnected', 'PorticoHighErrorRate']);
  });

  it('shares a Gateway, but only with Gateway API switched on', async () => {
    const sharedGateway = 'portico/shared';
    const objects = await release.render({ gatewayAPI: { enabled: true, sharedGateway } });
    const { args } = podOf(find(objects, 'Deployment', 'control-plane')).containers[0];
    assert.ok(args.includes(`--shared-gateway=${sharedGateway}`));
    await assert.rejects(release.render({ gatewayAPI: { sharedGateway } }), /Set gatewayAPI.enabled=true/);
  });

  it('refuses to serve Gateways without cluster-wide rights', async () => {
    const values = { gatewayAPI: { enabled: true }, rbac: { scope: true }, controller: { scope: { enabled: true } } };
    await assert.rejects(release.render(values), /Set rbac.scope=false/);
  });
});
