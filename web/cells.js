import { element } from './dom.js';

// The small parts that the tables are made of.

export const badge = (text, tone = 'plain') => element(`span.badge.${tone}`, text);
export const note = (text) => element('div.note', text);
export const line = (...parts) => element('div.line', ...parts);

/** A link to the rows of another list that are about one object, such as `Ingress retail/shop`. */
export function objectLink(selector, text, view, object) {
  const [kind, key] = object.split(' ');
  const link = element(selector, text);
  link.href = `#${view}?${new URLSearchParams({ q: `${kind.toLowerCase()}:${key}` })}`;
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
