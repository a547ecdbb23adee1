// The tables of docs/route-policy.md.

import { z } from 'zod';
import { backendFields } from '../../src/objects/route-policy/backends.ts';
import { durationText, rangeList, sizeText, templateText } from '../../src/objects/route-policy/fields.ts';
import { firewallField } from '../../src/objects/route-policy/firewall.ts';
import { guardFields } from '../../src/objects/route-policy/guards.ts';
import { identityFields } from '../../src/objects/route-policy/identity.ts';
import { messageFields } from '../../src/objects/route-policy/messages.ts';
import { routePolicySpecSchema } from '../../src/objects/route-policy/schema.ts';
import { VARIABLES } from '../../src/policy/variables.ts';
import { code, table } from '../markdown.ts';
import { type StructuralSchema, structuralSchemaOf } from './json-schema.ts';

const SECTIONS: Record<string, z.ZodRawShape> = {
  Targets: { targetRefs: routePolicySpecSchema().shape.targetRefs },
  Guards: guardFields(),
  'Tokens and sign-in': identityFields(),
  'The firewall': firewallField(),
  'Requests and responses': messageFields(),
  Backends: backendFields(),
};

const FORMS = { duration: durationText(), size: sizeText(), template: templateText(), range: rangeList().element };
const FORMS_BY_PATTERN = new Map(Object.entries(FORMS).map(([name, form]) => [structuralSchemaOf(form).pattern, name]));

const spellNumber = (number = 0): string => number.toLocaleString('en');

function spellValue(schema: StructuralSchema): string {
  const { type, items, pattern } = schema;
  if (items) return [`list of up to ${spellNumber(schema.maxItems)}`, spellValue(items)].filter(Boolean).join(': ');
  if (schema.enum) return schema.enum.map(code).join(', ');
  if (type === 'integer') return `${spellNumber(schema.minimum)} to ${spellNumber(schema.maximum)}`;
  if (type === 'string') return FORMS_BY_PATTERN.get(pattern) ?? 'text';
  return type === 'boolean' ? 'boolean' : '';
}

function rowsOf({ properties = {}, required = [] }: StructuralSchema, prefix = ''): string[][] {
  return Object.entries(properties).flatMap(([name, field]) => {
    const path = prefix + name;
    const value = [spellValue(field), required.includes(name) && 'required'].filter(Boolean).join('; ');
    const row = [prefix ? code(path) : `**${code(path)}**`, value, field.description ?? ''];
    return [row, ...(field.items ? rowsOf(field.items, `${path}[].`) : rowsOf(field, `${path}.`))];
  });
}

export function policyReference(): string {
  const fields = Object.entries(SECTIONS).flatMap(([title, shape]) => [
    `### ${title}`,
    table(['Field', 'Value', 'Meaning'], rowsOf(structuralSchemaOf(z.object(shape)))),
  ]);
  const variables = VARIABLES.map(({ name, help }) => [code(`%{${name}}`), help]);
  return [...fields, '## Variables', table(['Variable', 'Meaning'], variables)].join('\n\n');
}
