import type { HeaderEdit } from '../../model/headers.ts';
import { SUCCESS_STATUSES } from '../../model/headers.ts';
import type { Route, Tracing } from '../../model/route.ts';
import { type FoldedEdits, foldEdits } from '../api/headers.ts';
import { type FormatStage, Formats, UNTOUCHED } from '../formats/formats.ts';
import { INTERNAL_PREFIX } from '../internal-headers.ts';

type ValueEdit = Exclude<HeaderEdit, { action: 'remove' }>;

const isConditional = (edit: HeaderEdit): edit is ValueEdit => edit.action !== 'remove' && edit.onlyOnSuccess === true;

/** The little that a host's routes depend on of its fleet. A change to it renders every host again. */
export interface RouteSettings {
  /** Whether the access log or the metrics read the routes' labels. */
  withLabels: boolean;
  defaultMaxBodyBytes: number;
  /** For the routes that do not say. */
  defaultTracing?: Tracing;
  /** No Lua looks for its hosts, so no route can test what only that works out. */
  lacksScopeSteps?: boolean;
}

export interface RouteOptions extends RouteSettings {
  hostName: string;
  /** The Host of every request, if there is just one. */
  literalHost?: string;
}

/** What the parts of one route's rendering share. */
export class RouteRendering {
  readonly route: Route;
  readonly options: RouteOptions;
  /** The route's own limit, or else the fleet's. */
  readonly maxBodyBytes: number;
  /** Likewise. */
  readonly tracing: Tracing | undefined;
  readonly formats: Formats;
  readonly requestEdits: FoldedEdits;
  /** Those that hold whatever the status. */
  readonly responseEdits: readonly HeaderEdit[];
  /** Those that depend on a status that only Lua will see. */
  readonly heldEdits: readonly ValueEdit[];

  constructor(route: Route, options: RouteOptions) {
    const { action, responseHeaders } = route;
    this.route = route;
    this.options = options;
    this.maxBodyBytes = route.maxBodyBytes ?? options.defaultMaxBodyBytes;
    this.tracing = route.tracing ?? options.defaultTracing;
    this.formats = new Formats(options.literalHost);
    this.requestEdits = foldEdits(action.kind === 'forward' ? action.requestHeaders : []);
    const succeeds = action.kind === 'reply' && SUCCESS_STATUSES.includes(action.status);
    this.responseEdits = succeeds ? responseHeaders : responseHeaders.filter((edit) => !isConditional(edit));
    const isUndone = (name: string, at: number): boolean =>
      responseHeaders.slice(at + 1).some((later) => later.name === name && later.action !== 'append');
    const standing = responseHeaders.filter((edit, at) => isConditional(edit) && !isUndone(edit.name, at));
    this.heldEdits = action.kind === 'forward' ? standing.filter(isConditional) : [];
  }

  /** While request headers are added, which comes after their removal. */
  get editing(): FormatStage {
    return { hasChanged: (header) => this.requestEdits.removed.includes(header) || this.#isCut(header) };
  }

  /** Once the request's headers are as the backend gets them, but for the path. */
  get edited(): FormatStage {
    const { removed, added } = this.requestEdits;
    const isEdited = (header: string): boolean => removed.includes(header) || added.some(({ name }) => name === header);
    const isGone = (header: string): boolean => header === ':authority' || header.startsWith(INTERNAL_PREFIX);
    return { hasChanged: (header) => isEdited(header) || isGone(header) || this.#isCut(header) };
  }

  /** Once the request has gone on, or been answered. */
  get answered(): FormatStage {
    if (this.route.action.kind === 'reply') return UNTOUCHED;
    const { edited } = this;
    return { hasChanged: (header) => header === ':path' || edited.hasChanged(header) };
  }

  #isCut(header: string): boolean {
    const { action } = this.route;
    return header === ':path' && action.kind === 'forward' && action.rewrite?.dropQuery === true;
  }
}
