import { annotation, setting } from '../options/option.ts';
import { httpDirectives } from '../snippets/redirect-server.ts';
import { directives } from '../snippets/syntax.ts';

const snippet = { parse: directives, guards: true, differs: 'It is translated: see [snippets](snippets.md).' } as const;

export const snippetOptions = {
  configuration: annotation('configuration-snippet', {
    ...snippet,
    risk: 'Critical',
    help: 'nginx directives for each route of the Ingress.',
  }),
  server: annotation('server-snippet', {
    ...snippet,
    scope: 'host',
    risk: 'Critical',
    help: "nginx directives for the whole host. Only the oldest Ingress's is used.",
  }),
  everyLocation: setting('location-snippet', { ...snippet, help: 'nginx directives for every route.' }),
  everyServer: setting('server-snippet', { ...snippet, help: 'nginx directives for every host.' }),
  http: setting('http-snippet', {
    ...snippet,
    parse: httpDirectives,
    help: 'Its header and address directives apply to every host. A `server` that only redirects to HTTPS opens its port.',
  }),
  main: setting('main-snippet', { ...snippet, help: 'Only tuning is expected here, and it is ignored.' }),
};
