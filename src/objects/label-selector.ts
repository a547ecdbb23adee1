import { UserError } from '../support/errors.ts';

export type LabelSelector = (labels: Record<string, string>) => boolean;

const KEY = '[A-Za-z0-9][\\w./-]*';
const EXISTENCE = new RegExp(`^(!?)\\s*(${KEY})$`);
const EQUALITY = new RegExp(`^(${KEY})\\s*(==?|!=)\\s*([\\w.-]*)$`);
const MEMBERSHIP = new RegExp(`^(${KEY})\\s+(in|notin)\\s*\\(([\\w.,\\s-]*)\\)$`);
const COMMAS_OUTSIDE_PARENTHESES = /,(?![^(]*\))/;

function parseRequirement(text: string): LabelSelector {
  const existence = EXISTENCE.exec(text);
  if (existence) {
    const [, not, key = ''] = existence;
    return (labels) => Object.hasOwn(labels, key) === (not === '');
  }
  const comparison = EQUALITY.exec(text) ?? MEMBERSHIP.exec(text);
  if (!comparison) throw new UserError('Write a label selector, such as team=shop,tier in (web,api).');
  const [, key = '', operator, list = ''] = comparison;
  const values = list.split(',').map((value) => value.trim());
  const isNegated = operator === '!=' || operator === 'notin';
  return (labels) => (Object.hasOwn(labels, key) && values.includes(labels[key] ?? '')) !== isNegated;
}

/** Reads a selector as kubectl's `--selector` takes it. */
export function parseLabelSelector(text: string): LabelSelector {
  const requirements = text.split(COMMAS_OUTSIDE_PARENTHESES).map((part) => parseRequirement(part.trim()));
  return (labels) => requirements.every((holds) => holds(labels));
}
