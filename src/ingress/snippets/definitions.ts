import { oncePerObject } from '../../support/once-per-object.ts';
import { snippetOptions } from '../features/snippets.ts';
import { given } from '../options/values.ts';
import type { Environment } from '../routes/context.ts';
import { type Directive, directives } from './syntax.ts';

/** What `http-snippet` defines for the other snippets, by name. It is translated where it is used. */
export interface Definitions {
  /** `map` and `geo`. */
  variables: ReadonlyMap<string, Directive>;
  zones: ReadonlyMap<string, Directive>;
  upstreams: ReadonlyMap<string, Directive>;
}

/** Variables of ingress-nginx's template and of nginx that follow from others. */
const BUILT_IN = directives(`
  map $http_upgrade $connection_upgrade { default upgrade; "" ""; }
  map $server_protocol $http2 { HTTP/2 h2; HTTP/2.0 h2; }`);

const NONE: Directive[] = [];

const definitionsIn = oncePerObject((list: Directive[]): Definitions => {
  const byName = (kinds: string[], nameOf: (args: string[]) => string | undefined): Map<string, Directive> => {
    const found = [...BUILT_IN, ...list].filter(({ name }) => kinds.includes(name));
    return new Map(found.map((directive) => [nameOf(directive.args) ?? '', directive]));
  };
  return {
    variables: byName(['map', 'geo'], (args) => args.at(-1)?.slice(1).toLowerCase()),
    zones: byName(['limit_req_zone'], (args) => parameter(args, 'zone')?.split(':')[0]),
    upstreams: byName(['upstream'], ([name]) => name),
  };
});

export function definitionsOf({ settings }: Pick<Environment, 'settings'>): Definitions {
  return definitionsIn(given(settings, snippetOptions.http) ?? NONE);
}

/** The value of an argument `name=value`. */
export function parameter(args: readonly string[], name: string): string | undefined {
  return args.find((arg) => arg.startsWith(`${name}=`))?.slice(name.length + 1);
}
