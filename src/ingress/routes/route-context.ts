import type { Origin } from '../../model/owner.ts';
import type { Condition, Forward, PathMatch, Reply, Route, WrittenRule } from '../../model/route.ts';
import type { Text } from '../../model/text.ts';
import { ALWAYS } from '../../route-parts/conditions.ts';
import { allowsUnderscores } from '../features/connections.ts';
import type { RouteLabels } from '../fleet/labels.ts';
import type { Option } from '../options/option.ts';
import type { IngressInfo, PathClaim } from '../parse/host-rule.ts';
import type { Directive } from '../snippets/syntax.ts';
import {
  resolve,
  type Template,
  UNDERSCORES_ALLOWED,
  upstreamName,
  type VariableScope,
} from '../variables/template.ts';
import { Context, type Environment, type Overlay } from './context.ts';

/** What a route needs to know of its host. */
export interface HostInfo {
  /** The name in the Ingress's rule, or `CATCH_ALL`. */
  ruleName: string;
  /** The Host of every request, unless the host is a pattern. */
  literal?: string;
  /** Whether this is the host of rules without one, which takes every Host that no other has. */
  isCatchAll: boolean;
  /** Whether a client could arrive with a Host in a domain that it owns, so that `$host` cannot be trusted. */
  isOpenEnded: boolean;
  /** Whether a `tls` section covers the host, which is what turns the HTTPS redirect on. */
  hasTls: boolean;
  /** Whether a canary has rules for it. */
  hasCanaries?: boolean;
  /** The Ingresses that have rules for it, oldest first. */
  ingresses: IngressInfo[];
  /** The `ingresses` that have a `proxy-ssl-secret`, which the others may inherit. */
  withBackendTls: IngressInfo[];
}

/** A `location` block of a server's snippet. */
interface SnippetLocation {
  /** The Ingress or ConfigMap that has the snippet, and the option that it stands in. */
  owner: Context;
  option: Option<Directive[] | undefined>;
  directives: Directive[];
  /** It is written with `^~`. */
  beatsRegexes: boolean;
}

interface PathEntryBase {
  match: PathMatch;
  /** Further conditions, which stand for the look-arounds of a regex. */
  when: readonly Condition[];
  /** The path as written. */
  path: string;
  /** `$1` to `$9`, where the path is a regex. */
  captures?: Readonly<Record<string, Text>>;
  /** Set if the entry only redirects to `path`, whose final slash the request lacks. */
  addsSlash?: true;
  /** Set if this path answers 503, though the rest of its Ingress may be served. */
  closedBecause?: string;
  /** Set if the entry closes every path that begins with this text, in place of paths that cannot be served. */
  closedPrefix?: string;
  /** Set if a snippet's rewrite leads here: after how many rewrites, and which conditions are known to hold. */
  restarts?: { count: number; assumed: readonly Condition[] };
  snippet?: SnippetLocation;
}

/** An entry with no rule is a snippet's location, or goes to the default backend. It may take an Ingress's annotations. */
interface WithoutRule {
  ingress?: IngressInfo;
  rule?: undefined;
}

/** One path of a host, and who serves it: what nginx calls a location. It becomes one or more routes. */
export type PathEntry = PathEntryBase & (PathClaim | WithoutRule);

const NO_HEADERS: Route['responseHeaders'] = [];

/** A `Context` for one path entry. It also resolves nginx variables, and makes the entry's routes. */
export class RouteContext extends Context {
  readonly host: HostInfo;
  readonly entry: PathEntry;
  readonly scope: VariableScope;
  readonly labels: RouteLabels;
  readonly #origin: Origin | undefined;
  readonly #written: WrittenRule;

  constructor(
    env: Environment,
    host: HostInfo,
    entry: PathEntry,
    defined?: VariableScope['defined'],
    overlay?: Overlay,
  ) {
    super(env, entry.ingress, overlay);
    this.host = host;
    this.entry = entry;
    const { ingress, rule, path } = entry;
    this.#origin = ingress && { object: ingress.values.owner, field: rule?.field ?? '' };
    this.#written = rule ? { path, service: `${rule.backend.service}:${rule.backend.port}` } : { path };
    this.labels = {
      namespace: ingress?.namespace ?? '',
      ingress: ingress?.name ?? '',
      path,
      service: rule?.backend.service ?? '',
      port: String(rule?.backend.port ?? ''),
    };
    this.scope = {
      labels: this.labels,
      host: host.literal,
      defined: defined ?? entry.captures,
      allowsUnderscores: allowsUnderscores(env.settings) || defined?.[UNDERSCORES_ALLOWED] !== undefined,
      onUnknownVariable: env.onUnknownVariable,
    };
  }

  /** The same entry, with the variables and the options that a snippet has set. */
  defining(defined: VariableScope['defined'], overlay = this.overlay): RouteContext {
    if (defined === this.scope.defined && overlay === this.overlay) return this;
    return new RouteContext(this.env, this.host, this.entry, defined, overlay);
  }

  text(template: Template): Text {
    return resolve(template, this.scope);
  }

  route(action: Forward | Reply, when: readonly Condition[] = ALWAYS): Route {
    return {
      origin: this.#origin,
      written: this.#written,
      logName: this.#logName(action),
      labels: this.labels,
      path: this.entry.match,
      when,
      action,
      responseHeaders: NO_HEADERS,
    };
  }

  /** ingress-nginx's `$proxy_upstream_name`. */
  #logName({ kind }: Forward | Reply): string {
    if (this.entry.rule) return upstreamName(this.labels);
    return kind === 'forward' ? 'upstream-default-backend' : '-';
  }
}
