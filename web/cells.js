import { element } from './dom.js';

// The small parts that the tables are made of.

export const badge = (text, tone = 'plain') => element(`span.badge.${tone}`, text);
export const note = (text) => element('div.note', text);
export const line = (...parts) => element('div.line', ...parts);

/** A link to the rows of another list that are about one Ingress. */
export function ingressLink(selector, text, view, ingress) {
  const link = element(selector, text);
  link.href = `#${view}?${new URLSearchParams({ q: `ingress:${ingress}` })}`;
  return link;
}

export const CERTIFICATE_STATES = {
  valid: { label: 'valid', tone: 'good' },
  expiring: { label: 'expiring', tone: 'warn' },
  expired: { label: 'expired', tone: 'bad' },
  'not-yet-valid': { label: 'not yet valid', tone: 'bad' },
  missing: { label: 'missing', tone: 'bad' },
  unusable: { label: 'unusable', tone: 'bad' },
  mismatched: { label: 'mismatched', tone: 'bad' },
  generated: { label: 'self-signed', tone: 'plain' },
};
