// What Helm prints after an install. It needs no cluster.
import assert from 'node:assert/strict';
import { it } from 'node:test';
import { lacking } from '../../rig/tools.ts';
import { CHART, run } from './release.ts';

async function notesIn(mode: string): Promise<string> {
  const { stdout } = await run('helm', 'install', 'portico', CHART, '--dry-run=client', `--set=migration.mode=${mode}`);
  return stdout.split('\nNOTES:\n')[1];
}

it('warns during a migration that the class goes with ingress-nginx', { skip: lacking('helm') }, async () => {
  const warning = /Uninstalling ingress-nginx deletes the IngressClass "nginx"/;
  assert.match(await notesIn('sideBySide'), warning);
  assert.match(await notesIn('cutOver'), warning);
  assert.doesNotMatch(await notesIn('none'), /Uninstalling/);
});

it('runs the firewall where the values turn ModSecurity on, and warns of mounted rules', {
  skip: lacking('helm'),
}, async () => {
  const installed = async (...values: string[]) =>
    (await run('helm', 'install', 'portico', CHART, '--dry-run=client', ...values.map((value) => `--set=${value}`)))
      .stdout;
  const firewalls = (text: string) => text.match(/name"?: "?waf\b/g)?.length ?? 0;
  assert.equal(firewalls(await installed('gatewayAPI.enabled=true')), 0);
  const text = await installed(
    'gatewayAPI.enabled=true',
    'controller.config.enable-modsecurity=true',
    'controller.extraVolumeMounts[0].name=rules',
    'controller.extraVolumeMounts[0].mountPath=/etc/nginx/modsecurity',
  );
  assert.equal(firewalls(text), 2, "in the chart's pods and in a Gateway's");
  assert.match(text, /--waf-socket=/);
  assert.match(text, /the rules at \/etc\/nginx\/modsecurity are not in force/);
});
