import type { HeaderEdit } from '../../model/headers.ts';
import { SUCCESS_STATUSES } from '../../model/headers.ts';
import type { Route } from '../../model/route.ts';
import { type FoldedEdits, foldEdits } from '../api/headers.ts';
import { Formats, type Stage, UNTOUCHED } from '../formats/formats.ts';

type ValueEdit = Exclude<HeaderEdit, { action: 'remove' }>;

const isConditional = (edit: HeaderEdit): edit is ValueEdit => edit.action !== 'remove' && edit.onlyOnSuccess === true;

/** What the parts of one route's rendering share. */
export class RouteContext {
  readonly route: Route;
  readonly formats: Formats;
  readonly requestEdits: FoldedEdits;
  /** Those that hold whatever the status. */
  readonly responseEdits: readonly HeaderEdit[];
  /** Those that depend on a status that only Lua will see. */
  readonly heldEdits: readonly ValueEdit[];

  constructor(route: Route, literalHost: string | undefined) {
    const { action, responseHeaders } = route;
    this.route = route;
    this.formats = new Formats(literalHost);
    this.requestEdits = foldEdits(action.kind === 'forward' ? action.requestHeaders : []);
    const succeeds = action.kind === 'reply' && SUCCESS_STATUSES.includes(action.status);
    this.responseEdits = succeeds ? responseHeaders : responseHeaders.filter((edit) => !isConditional(edit));
    const isUndone = (name: string, at: number): boolean =>
      responseHeaders.slice(at + 1).some((later) => later.name === name && later.action !== 'append');
    const standing = responseHeaders.filter((edit, at) => isConditional(edit) && !isUndone(edit.name, at));
    this.heldEdits = action.kind === 'forward' ? standing.filter(isConditional) : [];
  }

  /** While request headers are added, which comes after their removal. */
  get editing(): Stage {
    return { hasChanged: (header) => this.requestEdits.removed.includes(header) || this.#isCut(header) };
  }

  /** Once the request's headers are as the backend gets them, but for the path. */
  get edited(): Stage {
    const { removed, added } = this.requestEdits;
    const isEdited = (header: string): boolean => removed.includes(header) || added.some(({ name }) => name === header);
    const isGone = (header: string): boolean => header === ':authority' || header.startsWith('x-portico-');
    return { hasChanged: (header) => isEdited(header) || isGone(header) || this.#isCut(header) };
  }

  /** Once the request has gone on, or been answered. */
  get answered(): Stage {
    if (this.route.action.kind === 'reply') return UNTOUCHED;
    const { edited } = this;
    return { hasChanged: (header) => header === ':path' || edited.hasChanged(header) };
  }

  #isCut(header: string): boolean {
    const { action } = this.route;
    return header === ':path' && action.kind === 'forward' && action.rewrite?.dropQuery === true;
  }
}
