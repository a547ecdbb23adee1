import { createHash } from 'node:crypto';
import type { CoreV1Event } from '@kubernetes/client-node';
import type { ObjectRef } from '../model/owner.ts';
import { describeProblem, type Problem, severityOf } from '../model/problem.ts';
import { splitKey } from '../objects/keys.ts';
import type { ListedKind } from '../objects/kinds.ts';
import { kindNamed } from '../objects/kinds.ts';
import type { HeldStatus } from '../objects/types.ts';

/** What an Event says. */
export interface Notice {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

export interface Reporter {
  /** The same for all replicas; `kubectl describe` shows it under "From". */
  component: string;
  /** This replica. */
  instance: string;
}

/** What the API server knows an Event's object by, besides its name. */
export type OwnerIdentity = Pick<HeldStatus<unknown>, 'uid' | 'apiVersion'>;

export const SERVED: Notice = { type: 'Normal', reason: 'Sync', message: 'Scheduled for sync' };

const MAX_MESSAGE_BYTES = 1024;
const MAX_NAME_PREFIX = 230;
const ELLIPSIS = '…';

export function noticeOf(problem: Problem): Notice {
  const type = severityOf(problem) === 'notice' ? 'Normal' : 'Warning';
  return { type, reason: problem.reason, message: describeProblem(problem) };
}

export function noticeId({ type, reason, message }: Notice): string {
  return `${type} ${reason} ${message}`;
}

export function kindOfOwner({ kind }: ObjectRef): ListedKind {
  const known = kindNamed(kind);
  if (!known) throw new Error(`${kind} is not among the kinds that Portico reads`);
  return known;
}

/** The name follows from the object and the notice, so that every replica would make the same Event. */
export function eventFor(owner: ObjectRef, identity: OwnerIdentity, notice: Notice, reporter: Reporter): CoreV1Event {
  const kind = kindOfOwner(owner);
  const { uid, apiVersion = kind.apiVersion } = identity;
  const [namespace, name] = kind.clusterWide ? [undefined, owner.key] : splitKey(owner.key);
  const digest = createHash('sha256').update(`${reporter.component} ${uid} ${noticeId(notice)}`);
  const prefix = name.slice(0, MAX_NAME_PREFIX).replace(/[-.]+$/, '');
  const now = new Date();
  return {
    // The API keeps the Events of cluster-wide objects in `default`.
    metadata: { namespace: namespace ?? 'default', name: `${prefix}.${digest.digest('hex').slice(0, 16)}` },
    involvedObject: { apiVersion, kind: owner.kind, namespace, name, uid },
    ...notice,
    message: shorten(notice.message),
    source: { component: reporter.component },
    reportingComponent: reporter.component,
    reportingInstance: reporter.instance,
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
}

function shorten(message: string): string {
  if (Buffer.byteLength(message) <= MAX_MESSAGE_BYTES) return message;
  const room = new Uint8Array(MAX_MESSAGE_BYTES - Buffer.byteLength(ELLIPSIS));
  const { read } = new TextEncoder().encodeInto(message, room);
  return message.slice(0, read) + ELLIPSIS;
}
