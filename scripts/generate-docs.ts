// Writes the reference pages of annotations, ConfigMap keys and RoutePolicy from their declarations.
import { TOPICS } from '../src/ingress/catalog.ts';
import { DEFAULT_ANNOTATIONS_PREFIX } from '../src/ingress/controller-options.ts';
import { type Option, type Support, supportOf } from '../src/ingress/options/option.ts';
import { DIRECTIVE_TABLE } from '../src/ingress/snippets/directive-table.ts';
import { writeBetweenComments, writeGenerated } from './generated-file.ts';
import { anchorOf, code, table } from './markdown.ts';
import { policyReference } from './route-policy/reference.ts';

type Place = 'annotation' | 'setting';
type AnyOption = Option<unknown>;

const HEADER = '<!-- Generated from src/ingress/features by `npm run generate`. Do not edit. -->';

const MEANINGS: Record<Support, string> = {
  same: 'It behaves as in ingress-nginx.',
  different: 'It works, and its row says how it differs.',
  'no effect': 'It is accepted, and Envoy has no need of it.',
  unsupported: 'It cannot be done, and is reported on the object that sets it.',
};

function defaultOf(option: AnyOption, place: Place): string {
  // Spaces let a long list wrap.
  const own = option.default === undefined ? '' : code(option.default.replace(/,(?=\S)/g, ', '));
  if (place === 'setting' || option.setting === undefined) return own;
  const key = option.setting === option.annotation ? 'ConfigMap' : `ConfigMap's ${code(option.setting)}`;
  return own === '' ? key : `${key}, else ${own}`;
}

function notesOf(option: AnyOption, place: Place): string[] {
  const notes = option.guards ? ['guard'] : [];
  if (place === 'setting') return notes;
  if (option.scope) notes.push(`per ${option.scope}`);
  if (option.risk) notes.push(`${option.risk} risk`);
  return notes;
}

function meaningOf({ annotation, help, differs }: AnyOption, place: Place, topic: string): string {
  if (place === 'setting' && annotation) {
    return `The default of [${code(annotation)}](annotations.md#${anchorOf(topic)}).`;
  }
  return differs ? `${help} **Differs:** ${differs}` : help;
}

function rowOf(option: AnyOption, place: Place, topic: string): string[] {
  const meaning = meaningOf(option, place, topic);
  const notes = notesOf(option, place).join(', ');
  return [code(option[place] ?? ''), supportOf(option), defaultOf(option, place), meaning, notes];
}

function page(place: Place, title: string, introduction: string): string {
  const isHere = (option: AnyOption): boolean => option[place] !== undefined;
  const all = [...TOPICS.values()].flat().filter(isHere);
  const counts = Object.entries(MEANINGS).map(([support, meaning]) => {
    return [support, String(all.filter((option) => supportOf(option) === support).length), meaning];
  });
  const sections = [...TOPICS].flatMap(([topic, options]) => {
    const rows = options.filter(isHere).map((option) => rowOf(option, place, topic));
    return rows.length === 0 ? [] : [`## ${topic}`, table(['Name', 'Support', 'Default', 'Meaning', 'Notes'], rows)];
  });
  const parts = [
    HEADER,
    `# ${title}`,
    introduction.trim(),
    table(['Support', 'Count', 'Meaning'], counts),
    ...sections,
  ];
  return `${parts.join('\n\n')}\n`;
}

function differencesTable(): string {
  const rows = [...TOPICS.values()].flat().flatMap(({ annotation, setting, differs }) => {
    const name = annotation === undefined ? `${code(setting ?? '')} (ConfigMap)` : code(annotation);
    return differs === undefined ? [] : [[name, differs]];
  });
  return table(['Name', 'In Portico'], rows);
}

/** The directives that are not translated. */
function directivesTable(): string {
  const { harmless, visible, guard } = DIRECTIVE_TABLE;
  // Lua's directives come in three forms.
  const listed = (names: string[]): string =>
    [...new Set(names.map((name) => name.replace(/_by_lua.*/, '_by_lua*')))].sort().map(code).join(', ');
  const rows = [
    ['A guard', 'The routes answer 503', `${listed(guard)}, and any word that is no directive`],
    ['Visible', 'Ignored, with a warning', listed(visible)],
    ['Harmless', 'Left out, with a notice', `The other ${harmless.length}, which tune nginx or one of the above`],
  ];
  return table(['Kind', 'What happens', 'Directives'], rows);
}

const ABOUT_ANNOTATIONS = `
Portico reads ingress-nginx's annotations under their own prefix, ${code(`${DEFAULT_ANNOTATIONS_PREFIX}/`)}, or under
that of ${code('--annotations-prefix')}. See also the [ConfigMap](configmap.md), [snippets](snippets.md) and the
[differences](differences.md) that concern no single annotation.

- An annotation holds for the paths of its own Ingress. One marked *per host* holds for every path of the host, and one
  marked *per backend* for every route to the Service port.
- A value that cannot be used is reported as an event and ignored. If it is a *guard*, its routes answer 503 until it
  is mended. An empty value counts as absent.
- An Ingress may carry no annotation whose risk is above the ConfigMap's ${code('annotations-risk-level')}. The risk is
  Low unless noted.
`;

const ABOUT_SETTINGS = `
Portico's settings are the keys of the ConfigMap that ${code('--configmap')} names, or else the one in its IngressClass's
${code('parameters')}. They have ingress-nginx's names, and changes apply without a restart.

A value that cannot be used is reported as an event on the ConfigMap, and its default applies. If it is a *guard*, every
route that it would cover answers 503 until it is mended.
`;

writeGenerated('docs/annotations.md', page('annotation', 'Annotations', ABOUT_ANNOTATIONS));
writeGenerated('docs/configmap.md', page('setting', 'ConfigMap', ABOUT_SETTINGS));
writeBetweenComments('docs/differences.md', differencesTable());
writeBetweenComments('docs/snippets.md', directivesTable());
writeBetweenComments('docs/route-policy.md', policyReference());
