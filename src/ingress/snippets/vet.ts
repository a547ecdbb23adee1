import type { ValueError } from '../../references/value-error.ts';
import type { Option } from '../options/option.ts';
import type { Context } from '../routes/context.ts';
import type { SnippetPlace } from './flow.ts';
import { kindOf, passesOn } from './kinds.ts';
import { type Directive, describeDirective, untranslatable } from './syntax.ts';

/** Tells the snippet's owner what is ignored, and what cannot be. */
export interface SnippetReporter {
  warn(error: ValueError): void;
  /** Throws `Closed`, except during a search for further faults. */
  fail(error: ValueError): void;
  notice(directive: Directive, why: string): void;
}

export function snippetReporterFor(owner: Context, option: Option<unknown>): SnippetReporter {
  return {
    warn: ({ message, fix }) => owner.report(option, 'Unsupported', `The snippet ${message}. It is ignored.`, fix),
    fail: (error) => owner.fail(option, error),
    notice(directive, why) {
      owner.report(option, 'NoEffect', `${describeDirective(directive)} ${why}.`, 'It can be removed.');
    },
  };
}

/** The locations of Ingresses inherit none of these from their server, since ingress-nginx sets them in each. */
const SET_IN_EVERY_LOCATION =
  /^((proxy|grpc)_(set_header|(connect|read|send)_timeout)|client_max_body_size|port_in_redirect|proxy_(buffer_size|(request_)?buffering|next_upstream.*|redirect|cookie_(domain|path)))$/;

export function isOverruled({ name }: Directive, place: SnippetPlace): boolean {
  return place === 'server' && SET_IN_EVERY_LOCATION.test(name);
}

/**
 * Adds the server's `SET_IN_EVERY_LOCATION` directives to a snippet's own location, which does inherit those that it
 * lacks.
 */
export function withInherited(location: Directive[], server: readonly Directive[]): Directive[] {
  if (!passesOn(location)) return location;
  const own = new Set(location.map(({ name }) => name));
  return [...server.filter((directive) => isOverruled(directive, 'server') && !own.has(directive.name)), ...location];
}

interface Standing {
  /** In `http-snippet`. */
  isHttp: boolean;
  /** In a block of the snippet's own. */
  isInner: boolean;
}

/** Fails at a directive that might be a guard, and tells of those that are ignored. */
export function vet(
  list: readonly Directive[],
  place: SnippetPlace,
  reporter: SnippetReporter,
  standing: Standing,
): void {
  const hasHeir = list.some(({ name, block = [] }) => name === 'location' && passesOn(block));
  for (const directive of list) {
    const { name, block } = directive;
    const kind = kindOf(directive);
    if (kind === 'unknown') {
      reporter.fail(untranslatable(directive, 'is not known, and might be a guard'));
    } else if (kind === 'guard' || (kind === 'content' && place === 'subrequest')) {
      reporter.fail(untranslatable(directive, 'cannot be translated and might be a guard'));
    } else if (kind === 'content' && place === 'server') {
      if (name === 'try_files') reporter.notice(directive, 'has no effect on a whole host, as in ingress-nginx');
      else reporter.fail(untranslatable(directive, 'belongs in a location'));
    } else if (kind === 'definition') {
      if (!standing.isHttp && name !== 'valid_referers')
        reporter.warn(untranslatable(directive, 'belongs in http-snippet'));
    } else if (kind === 'visible') {
      reporter.warn(untranslatable(directive, 'cannot be translated'));
    } else if (kind === 'harmless') {
      const liftsAuth = standing.isInner && /^auth_(basic|request)$/.test(name);
      if (!liftsAuth) reporter.notice(directive, 'changes nothing here, and is left out');
    } else if (isOverruled(directive, place)) {
      if (!hasHeir) reporter.notice(directive, 'has no effect on a whole host, as in ingress-nginx');
    } else if (block && !(kind === 'location' && place === 'server')) {
      vet(block, place, reporter, { isHttp: false, isInner: true });
    }
  }
}
