import assert from 'node:assert/strict';
import { it } from 'node:test';
import { AdmissionMetrics } from '../../../src/monitoring/admission-metrics.ts';
import { Instruments } from '../../../src/monitoring/instruments.ts';
import { ownLabels } from '../../../src/monitoring/labels.ts';

it('reviews are counted for each of the Ingresses last reviewed', async () => {
  const [instruments, metrics] = [new Instruments(ownLabels('nginx', 'ours')), new AdmissionMetrics()];
  metrics.measure(instruments);
  for (let at = 0; at < 1500; at++) metrics.record('shop', `made-up-${at}`, true, 1);
  for (const isAdmitted of [true, true, false]) metrics.record('shop', 'web', isAdmitted, 0.25);
  const text = await instruments.text();
  assert.match(text, /^nginx_ingress_controller_check_success\{namespace="shop",ingress="web",.*\} 2$/m);
  assert.match(text, /^nginx_ingress_controller_check_errors\{namespace="shop",ingress="web",.*\} 1$/m);
  assert.match(text, /^nginx_ingress_controller_admission_roundtrip_duration\{.*\} 0.25$/m);
  assert.equal(text.match(/_check_success\{/g)?.length, 1000);
});
