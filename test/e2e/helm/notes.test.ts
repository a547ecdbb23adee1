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
