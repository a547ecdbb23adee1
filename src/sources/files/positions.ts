import { EVENT_ID, type Event, getScalarValue, parseEvents } from 'js-yaml';
import type { FieldPath } from '../../objects/field-path.ts';
import { countLineBreaks } from '../../support/text-files.ts';
import { MAX_NESTING } from './limits.ts';

/** Where a value is, counted from line 1 of its document. A mapping's entry is on the line of its key. */
export interface Outline {
  line: number;
  children?: Map<string, Outline>;
  /** Its key is also given earlier in the same mapping. */
  isRepeated?: boolean;
}

/** The line of a field, or of its nearest parent that is written out. */
export function lineOf(outline: Outline, path: FieldPath): number {
  let node = outline;
  for (const step of path) {
    const child = node.children?.get(String(step));
    if (!child) break;
    node = child;
  }
  return node.line;
}

/** Parses a document again, this time for its positions. Few documents ever need them. */
export function outlineOf(text: string): Outline {
  let events: Event[];
  try {
    events = parseEvents(text, { maxDepth: MAX_NESTING });
  } catch {
    // Large JSON was read by another parser, which accepts a little more.
    return { line: 1 };
  }
  let next = 1;
  let offset = 0;
  let line = 1;

  const readNode = (): Outline => {
    const event = events[next++];
    const start = Math.max(offset, startOf(event));
    line += countLineBreaks(text, offset, start);
    offset = start;
    const node: Outline = { line };
    if (event?.type !== EVENT_ID.MAPPING && event?.type !== EVENT_ID.SEQUENCE) return node;
    node.children = new Map();
    for (let child = events[next]; child && child.type !== EVENT_ID.POP; child = events[next]) {
      if (event.type === EVENT_ID.SEQUENCE) {
        node.children.set(String(node.children.size), readNode());
      } else {
        const name = child.type === EVENT_ID.SCALAR ? getScalarValue(text, child) : '';
        const key = readNode();
        node.children.set(name, { line: key.line, children: readNode().children, isRepeated: node.children.has(name) });
      }
    }
    next++;
    return node;
  };
  return readNode();
}

function startOf(event: Event | undefined): number {
  if (event?.type === EVENT_ID.SCALAR) return event.valueStart;
  if (event?.type === EVENT_ID.ALIAS) return event.anchorStart;
  return event && 'start' in event ? event.start : -1;
}
