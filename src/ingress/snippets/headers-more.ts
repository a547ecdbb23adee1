import { ValueError } from '../../references/value-error.ts';
import { quote } from '../../regex/tokens.ts';
import type { Directive } from './syntax.ts';

/** The arguments of a directive of the headers-more module. */
export interface MoreArguments {
  fields: [name: string, value: string][];
  /** `-s` */
  statuses?: string[];
  /** `-t` */
  types?: string[];
  /** The letters of the options that take no value. */
  flags: string;
}

/** `allowed` are the letters of the options that the directive has. */
export function moreArguments(args: readonly string[], allowed: string): MoreArguments {
  const parsed: MoreArguments = { fields: [], flags: '' };
  const rest = [...args];
  const listed = (): string[] => (rest.shift() ?? '').toLowerCase().split(/\s+/).filter(Boolean);
  for (let arg = rest.shift(); arg !== undefined; arg = rest.shift()) {
    const [, letter] = /^-([a-z])$/.exec(arg) ?? [];
    const [name = '', ...value] = arg.split(':');
    if (letter === undefined) parsed.fields.push([name.trim(), value.join(':')]);
    else if (!allowed.includes(letter)) throw new ValueError(`has the unknown option -${letter}`, '');
    else if (letter === 's') parsed.statuses = [...(parsed.statuses ?? []), ...listed()];
    else if (letter === 't') parsed.types = [...(parsed.types ?? []), ...listed()];
    else parsed.flags += letter;
  }
  return parsed;
}

/** The name of a made-up directive. It is like `if`, but does not undo the settings of an earlier `if`. */
export const OPTION_TEST = 'option of headers-more';

/** Turns the `-t` and `-r` of `more_set_input_headers` and `more_clear_input_headers` into tests of the request. */
export function asTests(directive: Directive): Directive[] {
  const { name, args, line } = directive;
  if (!/^more_(set|clear)_input_headers$/.test(name) || !args.some((arg) => /^-[tr]$/.test(arg))) return [];
  const { fields, types, flags } = moreArguments(args, 'tr');
  const when = (variable: string, test: string, block: Directive[]): Directive[] => [
    { name: OPTION_TEST, args: [`($${variable}`, '~*', `${test})`], line, block },
  ];
  const edits = fields.flatMap(([header, value]) => {
    const edit = [{ name, args: [`${header}:${value}`], line }];
    return flags.includes('r') ? when(`http_${header.replaceAll('-', '_')}`, '^.', edit) : edit;
  });
  return types ? when('content_type', `^(?:${types.map(quote).join('|')})$`, edits) : edits;
}
