// Writes TypeScript types for the JSON form of the messages in proto/. With --check, fails if they are stale.
import { execFileSync } from 'node:child_process';
import protobuf from 'protobufjs';
import { schema } from '../src/protobuf/schema.ts';
import { writeGenerated } from './generated-file.ts';

const SIMPLE: Record<string, string> = {
  string: 'string',
  bool: 'boolean',
  double: 'number',
  uint32: 'number',
  int32: 'number',
  uint64: 'number',
  int64: 'number',
  Any: 'Packed',
  Duration: 'Duration',
  Struct: 'object',
  BoolValue: 'boolean',
  UInt32Value: 'number',
  UInt64Value: 'number',
};

function messagesIn(namespace: protobuf.NamespaceBase): protobuf.Type[] {
  return namespace.nestedArray.flatMap((child) => {
    if (!(child instanceof protobuf.Namespace) || child.fullName === '.google') return [];
    return child instanceof protobuf.Type ? [child, ...messagesIn(child)] : messagesIn(child);
  });
}

const messages = messagesIn(schema).filter(({ fullName }) => !fullName.includes('.service.discovery.'));

const pascalCase = (words: string[]): string =>
  words
    .flatMap((word) => word.split('_'))
    .map((word) => word.charAt(0).toUpperCase() + word.slice(1))
    .join('');

/** Where the shortest unique name would be clumsy, or hide one of JavaScript's own. */
const CHOSEN_NAMES: Record<string, string> = {
  '.envoy.config.common.mutation_rules.v3.HeaderMutation': 'HeaderMutation',
  '.envoy.config.core.v3.Node': 'ProxyNode',
  '.envoy.config.listener.v3.FilterChain': 'FilterChain',
  '.envoy.config.rbac.v3.RBAC': 'RbacRules',
  '.envoy.extensions.access_loggers.stats.v3.Config': 'StatsAccessLog',
  '.envoy.extensions.filters.http.buffer.v3.Buffer': 'BufferFilter',
  '.envoy.extensions.filters.http.filter_chain.v3.FilterChain': 'HttpFilterChain',
  '.envoy.extensions.filters.http.header_mutation.v3.HeaderMutation': 'HeaderMutationFilter',
  '.envoy.extensions.filters.http.rbac.v3.RBAC': 'RbacFilter',
  '.envoy.extensions.http.early_header_mutation.header_mutation.v3.HeaderMutation': 'EarlyHeaderMutation',
  '.envoy.extensions.upstreams.http.v3.HttpProtocolOptions': 'UpstreamOptions',
};

/** The shortest end of the full name that no other message has. Envoy's own `config` and `type` need no qualifier. */
function nameOf(type: protobuf.Type): string {
  const chosen = CHOSEN_NAMES[type.fullName];
  if (chosen) return chosen;
  const wordsOf = ({ fullName }: protobuf.Type): string[] => fullName.split('.').filter((word) => word !== 'v3');
  const words = wordsOf(type);
  const nesting = words.filter((word) => /^[A-Z]/.test(word)).length;
  const tail = (candidate: protobuf.Type, count: number): string => pascalCase(wordsOf(candidate).slice(-count));
  if (words[1] === 'xds') return `Xds${tail(type, 1)}`;
  const rivals = messages.filter((other) => other !== type && !other.fullName.startsWith('.xds.'));
  let count = words.at(-nesting) === 'Config' ? nesting + 1 : nesting;
  const isPreferred =
    /^\.envoy\.config\.(route|core)\./.test(type.fullName) && type.fullName !== '.envoy.config.core.v3.RetryPolicy';
  while (!isPreferred && rivals.some((other) => tail(other, count) === tail(type, count))) count++;
  return tail(type, count);
}

function typeOf(field: protobuf.Field): string {
  const { resolvedType } = field;
  const isOurs = resolvedType instanceof protobuf.Type && messages.includes(resolvedType);
  let single = isOurs ? nameOf(resolvedType) : SIMPLE[resolvedType?.name ?? field.type];
  if (resolvedType instanceof protobuf.Enum) {
    single = [...Object.keys(resolvedType.values).map((name) => `'${name}'`), 'number'].join(' | ');
  }
  if (single === undefined) throw new Error(`${field.fullName} has a type that is not handled`);
  if (field.map) return `Record<string, ${single} | undefined>`;
  return field.repeated ? `readonly ${single}[]` : single;
}

function declare(type: protobuf.Type): string {
  if (type.fieldsArray.length === 0) return `export type ${nameOf(type)} = Record<string, never>;`;
  const fields = type.fieldsArray.map((field) => `  ${field.name}?: ${typeOf(field)};`);
  return [`export interface ${nameOf(type)} {`, ...fields, '}'].join('\n');
}

const index = messages.map((type) => `  '${type.fullName.slice(1)}': ${nameOf(type)};`);
const parts = [
  '// Generated from proto/ by `npm run generate`. Do not edit.',
  "/** A message with its type, as `pack` makes it. */\nexport interface Packed {\n  '@type': string;\n}",
  `export type Duration = \`\${number}s\`;`,
  ...messages.map(declare),
  ['export interface Messages {', "  'google.protobuf.StringValue': { value: string };", ...index, '}'].join('\n'),
];
const path = 'src/envoy/api/generated.ts';
const input = parts.join('\n\n');
writeGenerated(
  path,
  execFileSync('npx', ['biome', 'format', `--stdin-file-path=${path}`], { input, encoding: 'utf8' }),
);
